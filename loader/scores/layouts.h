// Works out a score file's layout: from the user's word, its header, or else its content.
#pragma once

#include <string>
#include <vector>

#include "loader/scores/columns.h"

namespace face::loader {

// Leaves `rows` before its first trial. `given` is empty, or a role for each cell in turn, or
// "role=name" for columns of a header. Throws, naming the choices, if the content fits several.
Columns find_columns(Rows& rows, const std::vector<std::string>& given);

// The same for a file of one kind of trial, whose score is the last cell unless a header names it.
Columns find_list_columns(Rows& rows);

// The same for a file that is only named like such a list. There "0,5" is one number.
Columns find_likely_list_columns(Rows& rows);

}  // namespace face::loader

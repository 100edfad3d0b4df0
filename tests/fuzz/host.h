// The real face.so in a SQLite of the fuzzer's own, so that input takes the paths a user's does.
#pragma once

#include <initializer_list>
#include <string_view>
#include <variant>

#include "support/bytes.h"

namespace face::fuzz {

using Argument = std::variant<ByteView, std::string_view>;  // a blob or text

// Runs each statement to its end on a copy of ./fuzz.db, which seeds.py writes, and then undoes
// them all. ?1, ?2, ... are the arguments. Refusing them is fine; SQL that does not compile aborts.
void attempt(std::initializer_list<const char*> statements,
             std::initializer_list<Argument> arguments);

}  // namespace face::fuzz

// Which cell of a score file's rows means what.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loader/text/rows.h"

namespace face::loader {

enum class Role {
  score,
  genuine,
  gallery_subject,
  probe_subject,
  gallery_label,
  probe_label,
  run,
  split,
  fold,
  pose,
};

class Columns {
 public:
  std::optional<size_t>& operator[](Role role) { return cells_[static_cast<size_t>(role)]; }
  std::optional<size_t> operator[](Role role) const { return cells_[static_cast<size_t>(role)]; }

  bool has_subjects() const {
    return (*this)[Role::gallery_subject] && (*this)[Role::probe_subject];
  }
  bool has_labels() const { return (*this)[Role::gallery_label] && (*this)[Role::probe_label]; }
  bool tells_genuine() const { return (*this)[Role::genuine] || has_subjects(); }
  bool uses(size_t cell) const;

  bool may_be_decision = false;  // the name of the genuine column does not rule that out

 private:
  std::array<std::optional<size_t>, static_cast<size_t>(Role::pose) + 1> cells_;
};

// Whether a cell such as 1, -1, "target" or "Impostor" marks a genuine trial.
std::optional<bool> parse_genuine(std::string_view cell);

// Past a header: the column that says which rows are genuine, if there is one.
std::optional<size_t> find_kind_column(Rows& rows);

bool has_known_header(Rows& rows);

// Moves past the header, if there is one. `given` holds "role=name" for any unusual names in it.
std::optional<Columns> columns_by_header(Rows& rows, const std::vector<std::string>& given);

// From a role, or _, for each cell in turn.
Columns columns_in_order(const std::vector<std::string>& roles);

// Whether the current row has a score, and a kind of trial, where `columns` expects them.
bool fits(const Columns& columns, const Rows& row);

}  // namespace face::loader

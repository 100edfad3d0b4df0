// Storing a protocol.
#pragma once

#include <string>
#include <string_view>

#include "store/db/row_inserter.h"

namespace face::store {

// Replaces a protocol's rows with those that are added. Use it inside a transaction.
class ProtocolWriter {
 public:
  ProtocolWriter(Database& database, std::string name, bool closed_set);

  void add_role(std::string_view fold, std::string_view split, std::string_view role,
                int64_t image_id);
  void add_pair(std::string_view fold, std::string_view split, int64_t gallery_id,
                int64_t probe_id);
  void add_overlap(int64_t image_id);
  void add_to_template(std::string_view fold, std::string_view split, std::string_view role,
                       std::string_view name, int64_t image_id, std::string_view media);
  void add_template_pair(std::string_view fold, std::string_view split, std::string_view gallery,
                         std::string_view probe);
  // One whose subject only the protocol tells.
  void label_image(int64_t image_id, std::string_view subject);
  // Rows wait in batches until this is called.
  void flush();

 private:
  Database& database_;
  std::string name_;
  // Each is made at its first row, since its statement takes a millisecond to compile.
  std::optional<RowInserter> roles_;
  std::optional<RowInserter> pairs_;
  std::optional<RowInserter> templates_;
  std::optional<RowInserter> template_pairs_;
};

}  // namespace face::store

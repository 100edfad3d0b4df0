// Storing a protocol.
#pragma once

#include <string>
#include <string_view>

#include "store/db/database.h"

namespace face::store {

// Replaces a protocol's rows with those that are added. Use it inside a transaction.
class ProtocolWriter {
 public:
  ProtocolWriter(Database& database, std::string name, bool closed_set);

  void add_role(std::string_view fold, std::string_view split, std::string_view role,
                int64_t image_id);
  void add_pair(std::string_view fold, std::string_view split, int64_t gallery_id,
                int64_t probe_id);

 private:
  std::string name_;
  Statement role_;
  Statement pair_;
};

}  // namespace face::store

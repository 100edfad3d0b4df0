// The Lausanne protocol for XM2VTS (Luettin & Maitre, 1998). Its "evaluation" set is the dev split
// here, and its "test" set the eval split.
#include <array>
#include <span>

#include "loader/datasets/xm2vts.h"

namespace face::loader {
namespace {

constexpr std::array<int, 200> clients = {
    3,   4,   5,   6,   9,   12,  13,  16,  17,  18,  19,  20,  21,  22,  24,  25,  26,  27,  29,
    30,  32,  33,  34,  35,  36,  37,  38,  40,  41,  42,  45,  47,  49,  50,  51,  52,  53,  54,
    55,  56,  58,  60,  61,  64,  65,  66,  68,  69,  71,  72,  73,  74,  75,  78,  79,  80,  82,
    85,  89,  90,  91,  92,  99,  101, 102, 103, 105, 108, 110, 112, 113, 115, 116, 121, 122, 123,
    124, 125, 126, 129, 132, 133, 135, 136, 137, 138, 140, 141, 145, 146, 148, 150, 152, 154, 159,
    163, 164, 165, 166, 167, 168, 169, 173, 178, 179, 180, 181, 182, 183, 188, 191, 193, 196, 197,
    198, 206, 207, 208, 209, 210, 211, 213, 216, 218, 219, 221, 222, 224, 227, 228, 229, 231, 232,
    233, 235, 236, 237, 240, 243, 244, 246, 248, 249, 253, 255, 258, 259, 261, 264, 266, 267, 269,
    270, 274, 275, 278, 279, 281, 282, 285, 287, 288, 289, 290, 292, 293, 295, 305, 310, 312, 316,
    319, 320, 321, 322, 324, 325, 328, 329, 330, 332, 333, 334, 336, 337, 338, 339, 340, 342, 357,
    358, 359, 360, 362, 364, 365, 366, 369, 370, 371};

constexpr std::array<int, 25> dev_impostors = {0,   2,   7,   46,  57,  62,  83,  93,  104,
                                               120, 143, 157, 158, 177, 187, 189, 203, 212,
                                               215, 242, 276, 284, 301, 314, 331};

constexpr std::array<int, 70> eval_impostors = {
    1,   8,   10,  11,  23,  28,  31,  39,  43,  44,  48,  59,  67,  70,  81,  86,  87,  88,
    95,  96,  98,  107, 109, 111, 114, 119, 127, 128, 130, 131, 134, 142, 147, 149, 153, 155,
    160, 161, 170, 171, 172, 174, 175, 176, 185, 190, 199, 200, 201, 202, 225, 226, 234, 241,
    250, 263, 271, 272, 280, 283, 286, 300, 313, 315, 317, 318, 323, 335, 341, 367};

using Shots = std::vector<std::string_view>;

const Shots all_shots = {"1_1", "1_2", "2_1", "2_2", "3_1", "3_2", "4_1", "4_2"};
const Shots darkened_shots = {"l1", "l2", "r1", "r2"};

std::vector<std::string> images(std::span<const int> subjects, const Shots& shots) {
  std::vector<std::string> names;
  for (const int subject : subjects) {
    for (const std::string_view shot : shots)
      names.push_back(xm2vts_name(fmt::format("{:03}", subject), shot));
  }
  return names;
}

// An impostor claims to be each client in turn, but a client claims only to be who they are.
void add_split(Protocol& protocol, const std::string& split, const Shots& enrolment,
               const Shots& client_shots, const std::vector<std::string>& impostor_probes) {
  const std::vector<std::string> gallery = images(clients, enrolment);
  protocol.members.push_back({only_fold, split, "gallery", gallery});
  protocol.members.push_back({only_fold, split, "probe", images(clients, client_shots)});
  protocol.members.push_back({only_fold, split, "probe", impostor_probes});
  protocol.pairs.push_back({only_fold, split, gallery, impostor_probes});
  for (const int& client : clients) {
    protocol.pairs.push_back(
        {only_fold, split, images({&client, 1}, enrolment), images({&client, 1}, client_shots)});
  }
}

}  // namespace

Protocol lausanne_protocol(int configuration, bool darkened) {
  const Shots enrolment =
      configuration == 1 ? Shots{"1_1", "2_1", "3_1"} : Shots{"1_1", "1_2", "2_1", "2_2"};
  const Shots dev_shots = configuration == 1 ? Shots{"1_2", "2_2", "3_2"} : Shots{"3_1", "3_2"};
  Protocol protocol{
      .name = fmt::format("xm2vts/lausanne-{}{}", configuration, darkened ? "-darkened" : ""),
      .closed_set = true,
      .may_lack_images = true,
      .members = {{only_fold, "eval", "world", images(clients, enrolment)}}};
  add_split(protocol, "dev", enrolment, dev_shots, images(dev_impostors, all_shots));
  add_split(protocol, "eval", enrolment, darkened ? darkened_shots : Shots{"4_1", "4_2"},
            images(eval_impostors, darkened ? darkened_shots : all_shots));
  return protocol;
}

}  // namespace face::loader

// libcurl is loaded here, on demand: linking it would add its thirty libraries to the start of
// every command.
#include "cli/download.h"

#include <array>
#include <exception>
#include <memory>

#include <curl/curl.h>

#include "cli/render/progress.h"
#include "support/error.h"
#include "support/shared_library.h"

namespace face::cli {
namespace {

const SharedLibrary& libcurl() {
  static const SharedLibrary library("libcurl.so.4", "downloading", "libcurl4");
  return library;
}

#define FACE_CURL(name) FACE_LOADED(libcurl(), curl_easy_##name)

struct Transfer {
  size_t limit;
  Job& job;
  Bytes content;
  std::exception_ptr failure;  // exceptions must not unwind through libcurl

  template <typename Step>
  bool attempt(Step step) noexcept {
    try {
      step();
    } catch (...) {
      failure = std::current_exception();
    }
    return !failure;
  }

  void check_size(size_t size) const {
    if (size > limit) throw Error("the download is larger than {} MB", limit / 1'000'000);
  }
};

size_t receive(char* data, size_t /*one*/, size_t size, void* context) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  const bool kept = transfer.attempt([&] {
    transfer.check_size(transfer.content.size() + size);
    transfer.content.insert(transfer.content.end(), data, data + size);
  });
  return kept ? size : 0;
}

int report(void* context, curl_off_t total, curl_off_t done, curl_off_t /*to upload*/,
           curl_off_t /*uploaded*/) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  const bool go_on = transfer.attempt([&] {
    transfer.job.check();
    transfer.check_size(total);
    if (total > 0) show_progress("downloading kB", done / 1000, total / 1000);
  });
  return go_on ? 0 : 1;
}

}  // namespace

Bytes download(const std::string& url, size_t limit, Job& job) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(FACE_CURL(init)(),
                                                                 FACE_CURL(cleanup));
  if (!curl) throw std::bad_alloc();
  const auto check = [&](CURLcode code, const std::string& detail = {}) {
    if (code == CURLE_OK) return;
    throw Error("cannot download {}: {}", url, detail.empty() ? FACE_CURL(strerror)(code) : detail);
  };
  const auto set = [&](CURLoption option, auto value) {
    check(FACE_CURL(setopt)(curl.get(), option, value));
  };

  Transfer transfer{limit, job};
  std::array<char, CURL_ERROR_SIZE> detail{};
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "https,http");
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_CONNECTTIMEOUT, 30L);
  set(CURLOPT_LOW_SPEED_LIMIT, 100L);  // bytes a second...
  set(CURLOPT_LOW_SPEED_TIME, 30L);    // ...for this many seconds
  set(CURLOPT_USERAGENT, "sqlite-face");
  set(CURLOPT_ERRORBUFFER, detail.data());
  set(CURLOPT_WRITEFUNCTION, receive);
  set(CURLOPT_WRITEDATA, &transfer);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, report);
  set(CURLOPT_XFERINFODATA, &transfer);

  const CURLcode code = FACE_CURL(perform)(curl.get());
  clear_progress();
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  check(code, detail.data());
  return std::move(transfer.content);
}

}  // namespace face::cli

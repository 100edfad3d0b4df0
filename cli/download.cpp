// libcurl is loaded here, on demand: linking it would add its thirty libraries to the start of
// every command.
#include "cli/download.h"

#include <array>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <memory>
#include <thread>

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

bool may_pass(CURLcode code, long status) {
  if (code == CURLE_HTTP_RETURNED_ERROR) return status == 408 || status == 429 || status >= 500;
  return code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR ||
         code == CURLE_SEND_ERROR || code == CURLE_OPERATION_TIMEDOUT || code == CURLE_HTTP2_STREAM;
}

void wait(std::chrono::milliseconds time, Job& job) {
  constexpr std::chrono::milliseconds step(50);
  for (; time.count() > 0; time -= step) {
    job.check();
    std::this_thread::sleep_for(step);
  }
}

}  // namespace

Bytes download(const std::string& url, const std::string& token, size_t limit, Job& job) {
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

  const char* const authorities = std::getenv("SSL_CERT_FILE");
  if (authorities != nullptr && *authorities != '\0') set(CURLOPT_CAINFO, authorities);
  if (!token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, token.c_str());
  }

  constexpr int most_attempts = 5;
  constexpr curl_off_t longest_wait = 120;  // seconds
  for (int attempt = 1;; ++attempt) {
    transfer.content.clear();
    const CURLcode code = FACE_CURL(perform)(curl.get());
    clear_progress();
    if (transfer.failure) std::rethrow_exception(transfer.failure);
    if (code == CURLE_OK) return std::move(transfer.content);
    long status = 0;
    curl_off_t asked_wait = 0;
    check(FACE_CURL(getinfo)(curl.get(), CURLINFO_RESPONSE_CODE, &status));
    check(FACE_CURL(getinfo)(curl.get(), CURLINFO_RETRY_AFTER, &asked_wait));
    if (status == 404) throw NotFound("cannot download {}: {}", url, detail.data());
    if (attempt == most_attempts || !may_pass(code, status) || asked_wait > longest_wait) {
      check(code, detail.data());
    }
    wait(std::chrono::milliseconds(std::max<curl_off_t>(1000 * asked_wait, 125 << attempt)), job);
  }
}

}  // namespace face::cli

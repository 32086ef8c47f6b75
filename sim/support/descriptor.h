// POSIX calls with exceptions and ownership.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace mxtc {

/// Passes a call's result on, or throws std::system_error if it is negative.
template <typename Result>
Result check_call(Result result, const std::string& failure) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), failure);
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  /// Leaves the closing to the caller.
  [[nodiscard]] int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// The two ends of a connection.
inline std::pair<Descriptor, Descriptor> make_socket_pair() {
  std::array<int, 2> ends{};
  check_call(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()),
             "cannot connect to a new process");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

inline void write_all(const Descriptor& descriptor, std::string_view bytes,
                      const std::filesystem::path& file) {
  const std::string failure = "cannot write " + file.string();
  while (!bytes.empty()) {
    bytes.remove_prefix(check_call(
        TEMP_FAILURE_RETRY(write(descriptor.get(), bytes.data(), bytes.size())), failure));
  }
}

}  // namespace mxtc

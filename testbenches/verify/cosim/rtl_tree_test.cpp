#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "sim/engine/rtl/rtl_variant.h"
#include "sim/support/error.h"
#include "sim/support/files.h"

namespace mxtc {
namespace {

class RtlTree : public ::testing::Test {
 protected:
  void add_file(const std::string& name, const std::string& text = "") const {
    create_directories((directory_.path() / name).parent_path());
    write_file(directory_.path() / name, text);
  }

  [[nodiscard]] std::vector<std::string> list_relative_paths() const {
    std::vector<std::string> paths;
    for (const std::filesystem::path& source : list_rtl_sources(directory_.path())) {
      paths.push_back(source.lexically_relative(directory_.path()));
    }
    return paths;
  }

  void expect_error(const std::string& message) const {
    EXPECT_THAT([&] { return list_relative_paths(); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
  }

 private:
  const TemporaryDirectory directory_{"mxtc-test"};
};

TEST_F(RtlTree, TheShippedListNamesEveryShippedSource) {
  std::vector<std::filesystem::path> expected{MXTC_SOURCE_DIR "/rtl/verilator.f"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(MXTC_SOURCE_DIR "/rtl")) {
    if (entry.path().extension() == ".sv") expected.push_back(entry);
  }
  EXPECT_THAT(list_rtl_sources(MXTC_SOURCE_DIR "/rtl"),
              ::testing::UnorderedElementsAreArray(expected));
}

TEST_F(RtlTree, TheListGivesTheOrderAndHeadersNeedNoEntry) {
  for (const char* name :
       {"b/z.sv", "a/y.sv", "a/unlisted.sv", "a/x.svh", "options.f", ".git/w.f"}) {
    add_file(name);
  }
  add_file("mxtc.f", "// a/unlisted.sv\nb/z.sv  // a package\n\na/y.sv\r\n");
  EXPECT_THAT(list_relative_paths(),
              ::testing::ElementsAre("a/x.svh", "options.f", "b/z.sv", "a/y.sv"));
}

TEST_F(RtlTree, AFlatDirectoryNeedsNoList) {
  for (const char* name :
       {"mx_core.sv", "mx_core_pkg.sv", "mx_pkg.sv", "verilator.f", "notes.md"}) {
    add_file(name);
  }
  EXPECT_THAT(list_relative_paths(),
              ::testing::ElementsAre("mx_pkg.sv", "mx_core_pkg.sv", "mx_core.sv", "verilator.f"));
}

TEST_F(RtlTree, RefusesAMissingListAMissingFileAndARepeatedName) {
  expect_error("no mxtc.f");
  add_file("mxtc.f", "a/x.sv\nb/x.sv\n");
  add_file("a/x.sv");
  expect_error("'b/x.sv' is not a file");
  add_file("b/x.sv");
  expect_error("have the same file name");
}

}  // namespace
}  // namespace mxtc

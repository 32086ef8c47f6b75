// Rebuilding a sweep's files from its directory alone, in both journal formats.
#include "sim/study/sweep/report.h"

#include <nlohmann/json.hpp>
#include <random>

#include "sim/study/sweep/results.h"
#include "sim/support/error.h"
#include "testbenches/study/sweep/scratch.h"

namespace mxtc::sweep {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const fs::path kFormat1Directory = MXTC_SOURCE_DIR "/testbenches/study/sweep/format1";

class Report : public ScratchTest {
 protected:
  void copy_fixture(const std::string& name) const {
    fs::remove_all(root / "out");
    fs::copy(kFormat1Directory / name, root / "out");
  }

  Outcome rebuild_files() const {
    Outcome outcome = load_outcome(root / "out");
    write_csv_files(outcome);
    sweep::write_page(outcome);
    return outcome;
  }

  [[nodiscard]] nlohmann::json read_page_data(const fs::path& directory = "out") const {
    const std::string page = read_text(directory / kReportFile);
    const std::size_t start = page.find('{', page.find("<script id=\"sweep\""));
    return nlohmann::json::parse(page.substr(start, page.find("</script>", start) - start));
  }

  void remove_last_line(const std::string& file) const {
    const std::string text = read_text(file);
    write_file(root / file, text.substr(0, text.rfind('\n', text.size() - 2) + 1));
  }

  /// Every file but the page is byte for byte that of the fixture.
  void expect_fixture_files(const std::string& name) const {
    auto actual = read_directory();
    auto expected = read_directory(kFormat1Directory / name);
    actual.erase("report.html");
    expected.erase("report.html");
    EXPECT_EQ(actual, expected) << name;
  }
};

TEST_F(Report, RebuildsEveryFileFromTheJournalAlone) {
  write_file(root / "net.csv", "Layer,M,N,K,Comment\n=fc,1,2,3,x\n");
  sweep::write_page(run_config(
      "sweep:\n  workload.topology: [net.csv, absent.csv]\n  core.tile.m: [32, 48, 64, 96]",
      {.shard = {1, 3}}));
  const auto expected = read_directory();
  ASSERT_EQ(expected.size(), 4);
  fs::remove(root / "net.csv");
  for (const auto name : {kResultsFile, kLayersFile, kReportFile}) fs::remove(root / "out" / name);
  rebuild_files();
  EXPECT_EQ(read_directory(), expected);
  EXPECT_THAT(read_column("status"), ElementsAre("ok", "ok", "failed"));
}

TEST_F(Report, CountsDamagedLinesAndRefusesWhatItCannotRead) {
  EXPECT_THAT([&] { rebuild_files(); }, ThrowsMessage<InputError>(HasSubstr("no file 'journal'")));
  const std::string config = "workload: {m: 1, n: 1}\nsweep: {workload.k: [1, 2]}";
  {
    const Outcome running = run_config(config);
    EXPECT_THAT([&] { rebuild_files(); }, ThrowsMessage<InputError>(HasSubstr("is running")));
  }
  std::string journal = read_text("out/journal");
  journal[journal.size() - 5] ^= 1;
  write_file(root / "out/journal", journal);
  EXPECT_THAT(rebuild_files().description.notes, ElementsAre(HasSubstr("damaged lines")));

  journal[journal.find("title")] ^= 1;
  write_file(root / "out/journal", journal);
  EXPECT_THAT([&] { rebuild_files(); }, ThrowsMessage<InputError>(HasSubstr("no intact descr")));
  EXPECT_EQ(run_config(config).counts.resumed, 1);
  EXPECT_THAT(rebuild_files().description.notes, testing::IsEmpty());
}

TEST_F(Report, GivesAFinishedFormat1SweepTheSameFilesAndPageData) {
  for (const std::string name : {"gemm", "shard", "layers", "projection", "failed"}) {
    copy_fixture(name);
    for (const auto removed : {std::string_view("nothing"), kResultsFile, kLayersFile}) {
      fs::remove(root / "out" / removed);
      rebuild_files();
      expect_fixture_files(name);
      EXPECT_EQ(read_page_data(), read_page_data(kFormat1Directory / name)) << name;
    }
  }
}

TEST_F(Report, TakesTheSweptValuesFromResultsCsvIfThereIsNoPage) {
  for (const std::string name : {"gemm", "shard", "layers", "projection", "failed"}) {
    copy_fixture(name);
    fs::remove(root / "out" / kReportFile);
    rebuild_files();
    expect_fixture_files(name);
    const nlohmann::json actual = read_page_data();
    const nlohmann::json expected = read_page_data(kFormat1Directory / name);
    for (const char* key : {"rows", "words", "best", "columns", "layers", "objective"}) {
      EXPECT_EQ(actual.at(key), expected.at(key)) << name << ' ' << key;
    }
    const auto files = read_directory();
    rebuild_files();
    EXPECT_EQ(read_directory(), files) << name;
  }
}

TEST_F(Report, OpensAnInterruptedFormat1Sweep) {
  copy_fixture("interrupted");
  const Outcome outcome = rebuild_files();
  expect_fixture_files("interrupted");
  EXPECT_EQ(outcome.get_points(Status::kOk).size(), 4);
  EXPECT_EQ(outcome.description.grid.describe_point(3), "workload.k=64 core.l1.banks=32");
  EXPECT_EQ(read_page_data().at("axes").size(), 2);
  EXPECT_THAT(outcome.description.notes, ElementsAre(HasSubstr("points after the last")));
}

TEST_F(Report, OpensAFormat1SweepThatWasInterruptedBeforeItsFirstRow) {
  copy_fixture("interrupted");
  for (int row = 0; row < 4; ++row) {
    remove_last_line("out/journal");
    remove_last_line("out/results.csv");
  }
  const std::string expected = read_text("out/results.csv");
  EXPECT_EQ(rebuild_files().journal.size(), 0);
  EXPECT_EQ(read_text("out/results.csv"), expected);
}

TEST_F(Report, KeepsAFormat1RowThatOnlyOneFileHas) {
  copy_fixture("layers");
  remove_last_line("out/journal");
  rebuild_files();
  for (const auto name : {kResultsFile, kLayersFile}) {
    EXPECT_EQ(read_text(fs::path("out") / name), read_text(kFormat1Directory / "layers" / name));
  }

  copy_fixture("interrupted");
  remove_last_line("out/results.csv");
  EXPECT_THAT(rebuild_files().description.notes, Contains(HasSubstr("values are empty")));
  EXPECT_THAT(read_column("workload.k"), ElementsAre("32", "32", "64", ""));
  EXPECT_EQ(read_column("cycles"),
            read_column("cycles", kFormat1Directory / "interrupted/results.csv"));
}

TEST_F(Report, RefusesAFormat1DirectoryWhoseSweptValuesAreMissingOrForeign) {
  copy_fixture("interrupted");
  write_file(root / "out/results.csv", read_text(kFormat1Directory / "gemm/results.csv"));
  const auto files = read_directory();
  EXPECT_THAT([&] { rebuild_files(); }, ThrowsMessage<InputError>(HasSubstr("the journal has")));
  EXPECT_EQ(read_directory(), files);
  fs::remove(root / "out/results.csv");
  EXPECT_THAT([&] { rebuild_files(); }, ThrowsMessage<InputError>(HasSubstr("has neither")));
}

TEST_F(Report, AFormat1SweepIsNotResumedEvenWithItsOwnConfig) {
  copy_fixture("shard");
  EXPECT_THAT([&] { run_config(read_text(kFormat1Directory / "gemm.yaml")); },
              ThrowsMessage<InputError>(HasSubstr("`mxtc report ")));
  EXPECT_EQ(read_directory(), read_directory(kFormat1Directory / "shard"));
}

TEST(ListedGrid, GivesEachPointOfAnySubsetItsValues) {
  const Grid whole({{{"a"}, {{"8"}, {"16"}, {"4"}}},
                    {{"b", "c"}, {{"x", "1"}, {"y", "1"}, {"y", "2"}}},
                    {{"d", "e"}, {{"p", "p"}, {"q", "q"}}}});
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    PointValues points;
    for (std::int64_t point = 0; point < whole.size(); ++point) {
      if (random() % (1 + trial % 8) == 0) points[point] = whole.get_values(point);
    }
    const Grid listed = make_listed_grid(whole.keys(), points);
    for (const auto& [point, values] : points) ASSERT_EQ(listed.get_values(point), values);
    ASSERT_THAT(listed.axes().back().keys, testing::IsSupersetOf({"d", "e"}));
  }
}

}  // namespace
}  // namespace mxtc::sweep

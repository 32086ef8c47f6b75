#include "sim/study/sweep/runner.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>

#include "sim/study/sweep/report.h"
#include "sim/support/error.h"
#include "testbenches/study/sweep/scratch.h"

namespace mxtc::sweep {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

Row make_square_row(std::int64_t point) {
  return {.results = {static_cast<double>(point * point)}};
}

class Runner : public ScratchTest {
 protected:
  Outcome run(const SweepOptions& options = {}) { return run_in_root(sweep, options); }

  Sweep sweep{.description = {.title = "squares",
                              .grid = Grid({{{"x"}, {{"1"}, {"2"}}},
                                            {{"y", "z"}, {{"a", "b"}, {"c", "d"}, {"e", "f"}}}}),
                              .schema = {.columns = {"square"}, .objective = {"square"}}},
              .key = "first",
              .evaluate = make_square_row};
  const std::string expected =
      "x,y,z,square,status,reason,point\n"
      "1,a,b,0,ok,,0\n1,c,d,1,ok,,1\n1,e,f,4,ok,,2\n2,a,b,9,ok,,3\n2,c,d,16,ok,,4\n2,e,f,25,ok,,"
      "5\n";
};

TEST_F(Runner, TheFinishedFileIsInPointOrder) {
  sweep.evaluate = [](std::int64_t point) {
    if (point == 0) usleep(50'000);
    return make_square_row(point);
  };
  EXPECT_EQ(run({.jobs = 3}).best_point, 5);
  EXPECT_EQ(read_text("out/results.csv"), expected);
}

TEST_F(Runner, FailedPointsAreReportedAndTriedAgainButImpossibleOnesStand) {
  sweep.evaluate = [](std::int64_t point) {
    if (point == 1) throw InputError("too big");
    if (point == 2) throw std::runtime_error("deadlock");
    if (point == 3) raise(SIGKILL);
    return make_square_row(point);
  };
  run();
  EXPECT_THAT(read_column("status"),
              ElementsAre("ok", "impossible", "failed", "failed", "ok", "ok"));
  EXPECT_THAT(read_column("reason"),
              ElementsAre("", "too big", "deadlock", HasSubstr("signal 9"), "", ""));
  sweep.evaluate = make_square_row;
  EXPECT_EQ(run().counts.computed, 2);
  EXPECT_THAT(read_column("square"), ElementsAre("0", "", "4", "9", "16", "25"));
}

class Interrupted : public Runner, public testing::WithParamInterface<int> {};

TEST_P(Interrupted, LeavesNoWorkerAndResumesWithNothingLostOrRepeated) {
  std::array<int, 2> alive{};  // Its write end stays open until the last worker has gone.
  ASSERT_EQ(pipe(alive.data()), 0);
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGINT, SIG_DFL);
    sweep.evaluate = [&](std::int64_t point) {
      if (point < 4) return make_square_row(point);
      while (read_column("point").size() < 4) usleep(1000);
      kill(getppid(), GetParam());
      for (;;) pause();
    };
    run({.jobs = 2});
    _exit(0);
  }
  close(alive[1]);
  char byte = 0;
  EXPECT_EQ(read(alive[0], &byte, 1), 0);
  close(alive[0]);
  int status = 0;
  waitpid(child, &status, 0);
  ASSERT_TRUE(WIFSIGNALED(status));

  const Outcome outcome = run();
  EXPECT_EQ(outcome.counts.resumed, 4);
  EXPECT_EQ(outcome.counts.computed, 2);
  EXPECT_EQ(read_text("out/results.csv"), expected);
}

INSTANTIATE_TEST_SUITE_P(BySignal, Interrupted, testing::Values(SIGINT, SIGKILL));

TEST_F(Runner, ResumesFromAJournalCutAtAnyByteOfItsRows) {
  run();
  const std::string journal = read_text("out/journal");
  for (std::size_t size = journal.find('\n'); size < journal.size(); size += 5) {
    write_file(root / "out/journal", journal.substr(0, size));
    run();
    ASSERT_EQ(read_text("out/results.csv"), expected) << size;
    ASSERT_EQ(read_text("out/journal"), journal) << size;
  }
}

TEST_F(Runner, ComputesADamagedRowAgain) {
  run();
  const std::string journal = read_text("out/journal");
  const std::size_t first_row = journal.find('\n', journal.find("description")) + 1;
  for (std::size_t offset = first_row; offset < journal.size(); offset += 3) {
    std::string damaged = journal;
    damaged[offset] ^= 1;
    write_file(root / "out/journal", damaged);
    ASSERT_GT(run().counts.computed, 0) << damaged;
    ASSERT_EQ(read_text("out/results.csv"), expected) << damaged;
  }
}

TEST_F(Runner, ShardsMergeIntoTheWholeAndMissingOnesAreComputed) {
  EXPECT_EQ(run({.output_directory = "one", .shard = {1, 3}}).counts.computed, 2);
  EXPECT_EQ(run({.output_directory = "three", .shard = {3, 3}}).counts.computed, 2);
  EXPECT_THAT(read_column("point", "three/results.csv"), ElementsAre("2", "5"));
  const Outcome outcome = run({.merge_directories = {root / "one", root / "three", root / "one"}});
  EXPECT_EQ(outcome.counts.merged, 4);
  EXPECT_EQ(outcome.counts.computed, 2);
  EXPECT_EQ(read_text("out/results.csv"), expected);
}

TEST_F(Runner, NeverMixesSweeps) {
  run();
  sweep.key = "second";
  EXPECT_THAT([&] { run(); }, ThrowsMessage<InputError>(HasSubstr("another sweep")));
  EXPECT_EQ(read_text("out/results.csv"), expected);
  EXPECT_THROW(run({.output_directory = "new", .merge_directories = {root / "out"}}), InputError);
  EXPECT_FALSE(fs::exists(root / "new"));
}

TEST_F(Runner, RefusesToResumeOrMergeAnotherReleaseAndLeavesItsFilesIntact) {
  run();
  const std::string journal = read_text("out/journal");
  const std::string rows_and_torn_line = journal.substr(journal.find('\n')) + "0123";
  for (const auto& [header, cause] : std::map<std::string, std::string>{
           {"mxtc sweep first", "another release (mxtc 0.1.0, journal format 1)"},
           {"mxtc sweep journal 2 0.0.9 first", "another release (mxtc 0.0.9, journal format 2)"},
           {"mxtc sweep journal 3 9.0.0 first", "has journal format 3, from mxtc 9.0.0"},
           {"my notes", "expected the header of a sweep's journal"}}) {
    write_file(root / "out/journal", header + rows_and_torn_line);
    const auto files = read_directory();
    EXPECT_THAT([&] { run(); }, ThrowsMessage<InputError>(HasSubstr(cause)));
    const SweepOptions merge{.output_directory = "new", .merge_directories = {root / "out"}};
    EXPECT_THAT([&] { run(merge); }, ThrowsMessage<InputError>(HasSubstr(cause)));
    EXPECT_EQ(read_directory(), files);
    EXPECT_FALSE(fs::exists(root / "new"));
  }
}

TEST_F(Runner, NoticesASecondWriterThatTheLockDidNotExclude) {
  sweep.evaluate = [&](std::int64_t point) {
    if (point == 3) std::ofstream(root / "out/journal", std::ios::app) << "another line\n";
    return make_square_row(point);
  };
  EXPECT_THAT([&] { run(); }, ThrowsMessage<std::runtime_error>(HasSubstr("another process")));
}

TEST_F(Runner, LeavesOtherFilesAndBusyDirectoriesAlone) {
  write_file(root / "mine/layers.csv", "Layer,M,N,K\n");
  EXPECT_THROW(run({.output_directory = "mine"}), InputError);
  EXPECT_EQ(read_text("mine/layers.csv"), "Layer,M,N,K\n");
  const Outcome still_open = run();
  EXPECT_THAT([&] { run(); }, ThrowsMessage<InputError>(HasSubstr("is running")));
}

TEST_F(Runner, LayerNamesStayText) {
  sweep.description.schema.layer_columns = {"layer"};
  sweep.evaluate = [](std::int64_t) {
    return Row{.results = {1.0}, .layers = {{"=HYPERLINK(\"</script><i>\")"}}};
  };
  const Outcome outcome = run();
  EXPECT_THAT(read_column("layer", "out/layers.csv"), Each("'=HYPERLINK(\"</script><i>\")"));
  sweep::write_page(outcome);
  const std::string page = read_text("out/report.html");
  EXPECT_THAT(page, HasSubstr("\\u003c/script>\\u003ci>"));
  EXPECT_THAT(page, Not(HasSubstr("<i>")));
  EXPECT_THAT(page, HasSubstr("Permission is hereby granted"));
}

TEST(Shards, CountFromOne) {
  EXPECT_TRUE(parse_shard("4/4").contains(7));
  for (const char* text : {"0/4", "5/4", "1", "1/0", "a/b", "1/2/3"}) {
    EXPECT_THROW(std::ignore = parse_shard(text), InputError) << text;
  }
}

}  // namespace
}  // namespace mxtc::sweep

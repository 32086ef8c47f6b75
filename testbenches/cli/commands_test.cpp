#include "sim/io/tensors/safetensors.h"
#include "testbenches/cli/fixture.h"

namespace mxtc::testing {
namespace {

using tensors::Dtype;
using tensors::Safetensors;
using ::testing::HasSubstr;

TEST_F(Cli, HelpAndVersion) {
  const Outcome help = run({"--help"});
  EXPECT_EQ(help.status, 0);
  for (const std::string command : {"run", "diff", "quantize", "init"}) {
    EXPECT_THAT(help.out, HasSubstr("\n  " + command));
    EXPECT_THAT(run({command, "--help"}).out, HasSubstr("--json"));
    EXPECT_EQ(run({"help", command}).out, run({command, "--help"}).out);
  }
  EXPECT_THAT(run({"--version"}).out, ::testing::MatchesRegex("mxtc [0-9.]+\n"));
  EXPECT_EQ(run({}).status, 2);
}

TEST_F(Cli, RunReportsForAPerson) {
  const Outcome outcome = run({"run", kWeightGradient});
  EXPECT_EQ(outcome.status, 0);
  for (const char* part :
       {"Cycles", "Time", "TFLOP/s", "Utilisation", "memory_latency",
        "2.00 MiB read, 256 KiB written", "Error vs FP64", "lanes are the limit"}) {
    EXPECT_THAT(outcome.out, HasSubstr(part));
  }
}

TEST_F(Cli, OneGemmAndAListOfOneNeedNoFileAndGiveTheSameTiming) {
  const nlohmann::json one = run_json({"run", "--set", "workload={m: 1e2, n: 70, k: 300}"});
  const nlohmann::json list = run_json({"run", "--set", "workload.layers={m: 100, n: 70, k: 300}"});
  for (const char* key : {"macs", "cycles", "stalls", "limit", "utilization", "peak_tflops"}) {
    EXPECT_EQ(one.at(key), list.at(key)) << key;
  }
}

TEST_F(Cli, RunAccountsForEveryCycle) {
  const nlohmann::json result =
      run_json({"run", "--set", "workload.m=33", "--set=workload.n=65",
                kConfigs + "formats/mxfp4.yaml", "--set", "sweep={core.lanes.rows: [1, 2]}"});
  EXPECT_EQ(result["macs"], 33 * 65 * 256);
  std::int64_t cycles = result["busy_cycles"];
  for (const std::int64_t stalled : result["stalls"]) cycles += stalled;
  EXPECT_EQ(result["cycles"], cycles);
  EXPECT_NEAR(result["utilization"], 33 * 65 * 256 / 1024.0 / cycles, 1e-12);
}

TEST_F(Cli, GoldenAndTlmSaveTheSameFile) {
  const nlohmann::json golden =
      run_json({"run", kWeightGradient, "--engine", "GOLDEN", "--out", "g"});
  const nlohmann::json tlm =
      run_json({"run", kWeightGradient, "--out", "t", "--trace", "trace.json"});
  EXPECT_EQ(contents("g"), contents("t"));
  EXPECT_EQ(Safetensors::open(directory() / "g").at("d").shape, (tensors::Shape{256, 256}));
  EXPECT_FALSE(golden.contains("cycles"));
  EXPECT_EQ(golden["accuracy"], tlm["accuracy"]);
  EXPECT_NEAR(golden["accuracy"]["relative_rms_error"], 0.25, 0.02);
  EXPECT_FALSE(nlohmann::json::parse(contents("trace.json")).empty());
}

TEST_F(Cli, QuantizedFileAsAnOperandGivesTheLoadUnitsResult) {
  const Words quantize{"quantize", kLayer,  "--tensor",   "proj.dy",    "--transpose",
                       "--format", "mxfp4", "--rounding", "stochastic", "--seed",
                       "1",        "--out", "q"};
  const Words base{"run", kWeightGradient, "--engine=golden", "--set=numerics.hadamard=none"};
  const auto with = [](Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
  };
  run_json(with(base, {"--out", "wide"}));
  for (const bool packed : {false, true}) {
    EXPECT_EQ(run_json(packed ? with(quantize, {"--packed"}) : quantize)["bits_per_value"], 4.25);
    const Safetensors file = Safetensors::open(directory() / "q");
    EXPECT_EQ(file.at("codes").dtype, packed ? Dtype::kF4 : Dtype::kU8);
    EXPECT_EQ(file.at("codes").shape, (tensors::Shape{256, 512}));
    EXPECT_EQ(file.at("scales").dtype, packed ? Dtype::kF8E8m0 : Dtype::kU8);
    EXPECT_EQ(file.contains("values"), !packed);
    run_json(with(base, {"--set=workload.a={file: q}", "--out", "packed"}));
    EXPECT_EQ(contents("packed"), contents("wide"));
  }
}

TEST_F(Cli, InitWritesConfigsThatRunAndKeepsEdits) {
  write_file(directory() / "my configs/gemm_mxfp8.yaml", "mine");
  EXPECT_EQ(run_json({"init", "my configs"})["kept"], 1);
  EXPECT_EQ(contents("my configs/gemm_mxfp8.yaml"), "mine");
  EXPECT_EQ(run({"run", "my configs/wgrad_mxfp4.yaml", "--engine", "golden"}).status, 0);
}

TEST_F(Cli, EveryFormatAndProfileConfigRuns) {
  for (const char* kind : {"formats", "profiles"}) {
    for (const auto& config : std::filesystem::directory_iterator(kConfigs + kind)) {
      const double error = run_json({"run", config.path()})["accuracy"]["relative_rms_error"];
      EXPECT_GT(error, 0) << config;
      EXPECT_LT(error, 0.2) << config;
    }
  }
}

TEST_F(Cli, Mxfp4RunsAtTwiceTheRateOfMxfp8) {
  const auto timing = [&](const char* config) {
    return run_json({"run", kConfigs + config, "--set", "workload.values=none"});
  };
  const nlohmann::json fp4 = timing("gemm_mxfp4.yaml"), fp8 = timing("gemm_mxfp8.yaml");
  EXPECT_GT(fp4["utilization"], 0.95);
  EXPECT_GT(fp4["tflops"].get<double>() / fp8["tflops"].get<double>(), 1.9);
}

TEST_F(Cli, Gpt2ConfigRunsOnAFileOfThatShape) {
  OutputFile file(directory() / "model.safetensors");
  const tensors::Bytes zeros = tensors::Bytes::own(std::vector<std::byte>(768 * 768 * 4));
  tensors::write_safetensors(file, {{"h.0.attn.c_proj.weight", {Dtype::kF32, {768, 768}, zeros}}});
  file.commit();
  EXPECT_EQ(run_json({"run", kConfigs + "gpt2_layer.yaml", "--set",
                      "workload.b.file=model.safetensors"})["macs"],
            32 * 768 * 768);
}

TEST_F(Cli, DiffOfTheWeightGradientMatches) {
  const nlohmann::json result = run_json({"diff", kWeightGradient});
  EXPECT_EQ(result["match"], true);
  EXPECT_FALSE(result.contains("first_mismatch"));
  EXPECT_EQ(result["cycles"]["rtl"], run_json({"run", kWeightGradient})["cycles"]);
  EXPECT_EQ(result["cycles"]["rtl"], result["cycles"]["tlm"]);
  EXPECT_THAT(run({"diff", kWeightGradient}).out, HasSubstr("\nMATCH"));
}

}  // namespace
}  // namespace mxtc::testing

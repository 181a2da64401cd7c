#include "support/checks.hpp"

#include <filesystem>

using namespace rbfmap;

namespace
{

auto refused(const std::string &yaml, const std::vector<std::string> &parts, const std::string &name = "")
{
  return fails(ErrorCode::InvalidOption, parts, [&] { Options::from_yaml(yaml, name); });
}

} // namespace

BOOST_AUTO_TEST_SUITE(config)

BOOST_AUTO_TEST_CASE(an_empty_configuration_gives_the_defaults)
{
  for (const char *yaml : {"", "# nothing\n", "{}", "---\n", "mappings:\n  only:\n", "mappings: {only: {}}"}) {
    const Options read = Options::from_yaml(yaml);
    BOOST_TEST((read.method == Method::Auto && read.constraint == Constraint::Consistent && !read.polynomial));
  }
}

BOOST_AUTO_TEST_CASE(every_key_reaches_its_member)
{
  const Options read = Options::from_yaml("\xEF\xBB\xBFmethod: rbf-global-direct\r\nconstraint: Conservative\r\n"
                                          "basis_function: gaussian\nshape-parameter: +2e1\nsupport-radius: auto\n"
                                          "polynomial: on\ndegree: 2\nsmoothing: .5\ny-dead: Yes\ndimensions: 3\n"
                                          "executor: cpu\ngpu-device-id: 1\nn-threads: 4\n");
  BOOST_TEST((read.method == Method::GlobalDirect && read.constraint == Constraint::Conservative));
  BOOST_TEST((read.basis_function == BasisFunction::Gaussian && read.shape_parameter == 20.0 && !read.support_radius));
  BOOST_TEST((read.polynomial == Polynomial::On && read.degree == 2 && read.smoothing == 0.5));
  BOOST_TEST((read.dead_axes == std::array{false, true, false} && read.dimensions == 3));
  BOOST_TEST((read.executor == ExecutorKind::Cpu && read.gpu_device_id == 1 && read.n_threads == 4));
  BOOST_TEST((Options::from_yaml("polynomial: false").polynomial == Polynomial::Off));
}

BOOST_AUTO_TEST_CASE(a_file_reads_alike_however_it_was_saved)
{
  using namespace std::string_literals;
  for (const std::string &yaml : {
           "MAPPINGS:\n  a:\n    X_Dead: TRUE\n    Y-DEAD: Off\n    Method: RBF_Local\n"s,
           "\xEF\xBB\xBF# note\r\nx-dead: Y\r\ny-dead: n\r\nmethod: rbf-local\r\n"s,
           "# note\rx-dead: On\rmethod: rbf-local\r"s,
           "mappings:\n\ta:\n  # note\n\t\tx-dead:\t'yes'\t# note\n\t\n\t\tmethod: rbf-local\t\n"s,
           "{\n\t\"x-dead\": true,\n  \"method\": \"rbf-local\"\n}"s,
           "mappings:\n  first: &both {x-dead: 1, method: rbf-local}\n  a: *both\n"s,
       }) {
    const Options read = Options::from_yaml(yaml, yaml.find("a:") == std::string::npos ? "" : "a");
    BOOST_TEST((read.method == Method::Local && read.dead_axes == std::array{true, false, false}), yaml);
  }
  std::string wide = "\xFF\xFE";
  for (const char character : "degree: 2\r\n"s) {
    wide += {character, '\0'};
  }
  BOOST_TEST((Options::from_yaml(wide).degree == 2));
  BOOST_TEST(refused("mappings:\n  a:\n\tdegree: 2\n", {":3:", "Tabs and spaces"}));
  BOOST_TEST(refused("mappings:\n  a:\n    degree: 2\n  \tx-dead: on\n", {":4:", "Tabs and spaces"}));
  BOOST_TEST(refused("\r\n\rdegree: 9", {":3:"}));
  BOOST_TEST(refused("Library: a.so", {":1:", "lower case"}));
}

BOOST_AUTO_TEST_CASE(what_is_too_deep_or_expands_too_far_is_refused)
{
  BOOST_TEST(refused("\ndegree: " + std::string(1000000, '['), {":2:", "16 levels"}));
  BOOST_TEST(refused("degree: " + std::string(16, '[') + std::string(16, ']'), {":1:", "16 levels"}));
  std::string dashes;
  std::string laughs = "a0: &a0 laugh\n";
  for (int level = 0; level < 100; ++level) {
    dashes += "- ";
    const std::string inner = "*a" + std::to_string(level);
    const std::string outer = "a" + std::to_string(level + 1);
    laughs.append(outer).append(": &").append(outer).append(" [").append(inner).append(", ").append(inner) += "]\n";
  }
  BOOST_TEST(refused(dashes, {":1:", "16 levels"}));
  BOOST_TEST(refused(laughs, {":20:", "aliases", "4 MiB"}));
  BOOST_TEST(refused("mappings: &a\n  b: *a", {":2:", "its own anchor"}));
  BOOST_TEST(refused(std::string((1 << 20) + 1, ' '), {"1 MiB"}));
  for (const char *yaml : {",", "{degree: 2},", "\"a\" ,"}) {
    BOOST_TEST(refused(yaml, {":1:", "stray comma"}));
  }
}

BOOST_AUTO_TEST_CASE(a_mapping_is_picked_by_name)
{
  const std::string two = "mappings:\n  heat: {}\n  forces:\n    constraint: conservative\n";
  BOOST_TEST((Options::from_yaml(two, "forces").constraint == Constraint::Conservative));
  BOOST_TEST(refused(two, {"several", "heat, forces"}));
  BOOST_TEST(refused(two, {"Did you mean \"forces\""}, "force"));
  BOOST_TEST(refused("degree: 2", {"without a name"}, "forces"));
}

BOOST_AUTO_TEST_CASE(a_mistake_gives_its_line_and_the_nearest_spelling)
{
  BOOST_TEST(refused("\nsuport-radius: 1", {":2:", "Did you mean \"support-radius\""}));
  BOOST_TEST(refused("basis-function: c6", {":1:", "Did you mean \"compact-polynomial-c6\""}));
  BOOST_TEST(refused("degree: 1\n\nDegree: 2", {":3:", "already on line 1"}));
  BOOST_TEST(refused("mappings:\n a: {}\n a: {}", {":3:", "already on line 2"}));
  BOOST_TEST(refused("executor: gpu", {"Did you mean \"cuda\""}));
  BOOST_TEST(refused("degree: 1.5", {":1:", "whole number"}));
  BOOST_TEST(refused("support-radius: 0,5", {":1:", "such as 0.5"}));
  BOOST_TEST(refused("support-radius: [1, 2]", {":1:", "number"}));
  BOOST_TEST(refused("support-radius:", {":1:", "number"}));
  BOOST_TEST(refused("x-dead: maybe", {"true or false"}));
  BOOST_TEST(refused("forces:\n  degree: 2", {":1:", "mappings:"}));
  BOOST_TEST(refused("mappings: {a: {}}\ndegree: 2", {"beside"}));
  BOOST_TEST(refused("mappings:", {"empty"}));
  BOOST_TEST(refused("degree:2", {"space after the colon"}));
  BOOST_TEST(refused("degree: 2\n  x: [", {":2:", "not valid YAML"}));
  BOOST_TEST(refused("degree: 2\n---\ndegree: 3", {"second YAML document"}));
}

BOOST_AUTO_TEST_CASE(a_value_out_of_range_is_refused)
{
  for (const char *yaml : {"support-radius: 0", "support-radius: nan", "smoothing: -1", "degree: 7", "dimensions: 1",
                           "n-threads: 0", "gpu-device-id: -1"}) {
    BOOST_TEST(refused(yaml, {":1:", "must lie between"}));
  }
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"degree is -1"}, [] { Options{.degree = -1}.validate(); }));
}

BOOST_AUTO_TEST_CASE(a_key_that_does_nothing_is_refused)
{
  BOOST_TEST(refused("method: nearest-neighbor\npolynomial: on", {":2:", "polynomial does nothing"}));
  BOOST_TEST(refused("support-radius: 1\nbasis-function: cubic", {":1:", "support-radius does nothing"}));
  BOOST_TEST(refused("basis-function: multiquadrics\nsupport-radius: 1", {"Use shape-parameter"}));
  BOOST_TEST(refused("shape-parameter: 1", {"choose gaussian"}));
  BOOST_TEST(refused("basis-function: gaussian\nsupport-radius: 1\nshape-parameter: 1", {"only one"}));
  BOOST_TEST(refused("polynomial: off\ndegree: 2", {":2:", "degree does nothing"}));
  BOOST_TEST(refused("method: rbf-global-direct\nmax-amplification: 5", {":2:", "does nothing"}));
  BOOST_TEST(refused("neighbors: 5", {"neighbors does nothing"}));
  BOOST_TEST(refused("method: rbf-local\nsolver-rtol: 1e-6", {"solver-rtol does nothing"}));
  BOOST_TEST(refused("smoothing: 1", {"Name a basis-function"}));
}

BOOST_AUTO_TEST_CASE(the_examples_are_valid_and_a_missing_file_is_named)
{
  std::size_t mappings = 0;
  for (const auto &file : std::filesystem::directory_iterator(RBFMAP_CONFIG_FOLDER)) {
    mappings += file.path().extension() == ".yaml" ? read_configuration(file.path()).size() : 0;
  }
  BOOST_TEST(mappings > 0);
  BOOST_TEST(
      fails(ErrorCode::InvalidOption, {"absent.yaml", "No such file"}, [] { Options::from_file("absent.yaml"); }));
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"directory"}, [] { Options::from_file(RBFMAP_CONFIG_FOLDER); }));
}

BOOST_AUTO_TEST_SUITE_END()

#include "cli/commands.hpp"
#include "study/study.hpp"

#include <rbfmap/system.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <climits>
#include <iostream>
#include <new>

namespace
{

using namespace rbfmap::cli;

constexpr int exit_done = 0;
constexpr int exit_failed = 1;
constexpr int exit_wrong_call = 2;

CLI::Option *add_step_option(CLI::App &command, std::optional<std::size_t> &step, const char *meaning)
{
  return command.add_option("--step", step, meaning)->check(CLI::Range(0, INT_MAX).description(""))->type_name("N");
}

CLI::App *add_map_command(CLI::App &app, MapArguments &arguments)
{
  CLI::App *map = app.add_subcommand("map", "Map fields from one mesh file to another");
  map->add_option(
         "SOURCE", arguments.source,
         "The mesh that has the fields: a VTK file or series, a table, or a file of Abaqus, CalculiX, Nastran, "
         "Gmsh, SU2, STL, Exodus or CGNS")
      ->required()
      ->type_name("FILE");
  map->add_option("TARGET", arguments.target, "The mesh that gets them")->required()->type_name("FILE");
  map->add_option("-o,--output", arguments.output,
                  "The target with the mapped fields (.vtk .vtu .csv .npy), a series (.pvd) or load cards (.inp .bdf)")
      ->required()
      ->type_name("FILE");
  CLI::Option *config =
      map->add_option("--config", arguments.config, "YAML configuration (default: all chosen from the meshes)")
          ->type_name("FILE");
  map->add_option("--mapping", arguments.mapping, "Which mapping of the configuration to use")
      ->needs(config)
      ->type_name("NAME");
  map->add_option("--field", arguments.fields,
                  "A point or cell field to map; may be repeated (default: all point fields, or else all cell fields)")
      ->allow_extra_args(false)
      ->type_name("NAME");
  map->add_option("--field-mapping", arguments.field_mappings,
                  "A field to map its own way: by a mapping of the configuration, or by a constraint; may be repeated")
      ->allow_extra_args(false)
      ->type_name("FIELD=MAPPING");
  map->add_option("--source-part", arguments.source_parts,
                  "A block, group, set or surface to map from; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME");
  map->add_option("--target-part", arguments.target_parts, "One to map to; may be repeated")
      ->allow_extra_args(false)
      ->type_name("NAME");
  add_step_option(*map, arguments.step, "One step of a series, from 0 (default: all, into a .pvd)");
  map->add_option("--load-set", arguments.load_set, "The number of Nastran's load cards (default: 1)")
      ->check(CLI::Range(1, 99999999).description(""))
      ->type_name("N");
  map->add_option("--set", arguments.settings, "An option of the configuration, which it overrides; may be repeated")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
  map->add_option("--constraint", arguments.constraint, "Short for --set constraint=C")->type_name("C");
  map->add_option("--missing", arguments.missing,
                  "A value, or nan, that stands for no data in the source; may be repeated")
      ->allow_extra_args(false)
      ->type_name("VALUE");
  map->add_option("--move", arguments.move, "A displacement to map, and to move the target's points by")
      ->type_name("FIELD");
  map->add_option("--executor", arguments.executor, "auto, cpu or cuda; overrides the configuration")->type_name("E");
  map->add_option("--report", arguments.report, "Where to write choices, times and warnings as JSON")
      ->type_name("FILE");
  map->add_option("--matrix", arguments.matrix, "Where to write a local mapping's matrix, as Matrix Market")
      ->type_name("FILE");
  map->add_option("--matrix-factors", arguments.matrix_factors,
                  "Where to write the two factors whose product the mapping adds to that matrix across a gap")
      ->type_name("LEFT RIGHT")
      ->expected(2)
      ->allow_extra_args(false)
      ->needs("--matrix");
  return map;
}

CLI::App *add_precice_command(CLI::App &app, PreciceArguments &arguments)
{
  CLI::App *precice = app.add_subcommand("precice", "Run an unchanged preCICE solver, and do its RBF mappings");
  precice
      ->add_option("--precice-config", arguments.precice_config,
                   "The case, to check before the solver starts (default: precice-config.xml, here or one folder up)")
      ->type_name("FILE");
  precice->add_option("--config", arguments.config, "YAML that replaces the mappings' options; empty for the defaults")
      ->type_name("FILE");
  precice->footer("The solver's command line follows after --, as in: rbfmap precice -- pimpleFoam");
  precice->allow_extras();
  return precice;
}

int run(int argc, char **argv)
{
  CLI::App app("Maps fields between non-matching meshes with radial basis functions.", "rbfmap");
  app.set_version_flag("--version", "rbfmap " + std::string(rbfmap::version()));
  app.require_subcommand(0, 1); // with one required, a misspelt command would not be named in the message
  app.footer("Exit status: 0 done, 1 failed, 2 wrong call.");

  MapArguments map_arguments;
  const CLI::App *map = add_map_command(app, map_arguments);
  PreciceArguments precice_arguments;
  const CLI::App *precice = add_precice_command(app, precice_arguments);
  std::string config;
  std::string folder;
  CLI::App *study = app.add_subcommand("study", "Measure error and cost over meshes, test functions and options");
  study->add_option("STUDY", config, "YAML study file")->required()->type_name("FILE");
  study->add_option("-o,--output", folder, "A new or empty folder, or that of a study to resume")
      ->required()
      ->type_name("FOLDER");
  CLI::App *check = app.add_subcommand("check", "Check a configuration file");
  check->add_option("CONFIG", config, "YAML configuration")->required()->type_name("FILE");
  CLI::App *importer = app.add_subcommand("import", "Print the mappings of a preCICE configuration as YAML");
  importer->add_option("CONFIG", config, "precice-config.xml")->required()->type_name("FILE");
  CLI::App *info = app.add_subcommand("info", "Show what a mesh file holds; or else which executors can run here");
  std::optional<std::string> file;
  std::optional<std::size_t> step;
  CLI::Option *described = info->add_option("FILE", file, "A mesh file")->type_name("FILE");
  add_step_option(*info, step, "The step of a series to describe (default: 0)")->needs(described);

  // What follows the solver's "--" is not ours to read.
  const int own = argc > 1 && argv[1] == std::string_view("precice")
                      ? static_cast<int>(std::find(argv, argv + argc, std::string_view("--")) - argv)
                      : argc;
  precice_arguments.solver.assign(argv + std::min(own + 1, argc), argv + argc);
  try {
    app.parse(own, argv);
  } catch (const CLI::Success &request) {
    return app.exit(request);
  } catch (const CLI::ParseError &error) {
    throw UsageError(error.what());
  }

  if (map->parsed()) {
    run_map(map_arguments);
  } else if (precice->parsed()) {
    if (precice_arguments.solver.empty() || precice->remaining_size() > 0) {
      throw UsageError("precice takes its own options, then --, then the solver, as in: rbfmap precice -- pimpleFoam");
    }
    run_precice(precice_arguments);
  } else if (study->parsed()) {
    return rbfmap::study::run_study(config, folder);
  } else if (check->parsed()) {
    run_check(config);
  } else if (importer->parsed()) {
    run_import(config);
  } else if (info->parsed()) {
    file ? run_file_info(*file, step) : run_info();
  } else {
    std::cerr << app.help();
    return exit_wrong_call;
  }
  return exit_done;
}

} // namespace

int main(int argc, char **argv)
{
  try {
    return run(argc, argv);
  } catch (const UsageError &error) {
    std::cerr << "rbfmap: error: " << error.what() << "\nRun with --help for the usage.\n";
    return exit_wrong_call;
  } catch (const std::bad_alloc &) {
    std::cerr << "rbfmap: error: out of memory. Map fewer fields at a time with --field, or use smaller meshes.\n";
  } catch (const std::exception &error) {
    std::cerr << "rbfmap: error: " << error.what() << '\n';
  }
  return exit_failed;
}

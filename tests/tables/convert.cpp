// Converts between tables as a host that has adopted the user's locale would. Warnings go to standard error.

#include "files/file_error.hpp"
#include "files/formats.hpp"

#include <fstream>
#include <iostream>

// NOLINTNEXTLINE(bugprone-exception-escape): any other exception is a failed test
int main(int count, char **arguments)
{
  using namespace rbfmap::io;
  if (count != 3) {
    std::cerr << "Usage: rbfmap_convert_table INPUT OUTPUT\n";
    return 2;
  }
  std::locale::global(std::locale(""));
  std::cout << std::use_facet<std::numpunct<char>>(std::locale()).decimal_point();
  const std::string input = arguments[1];
  const std::string output = arguments[2];
  try {
    const MeshData mesh = read_mesh(input);
    for (const std::string &warning : mesh.warnings) {
      std::cerr << warning << '\n';
    }
    for (const TextColumn &column : mesh.text_columns) {
      std::cerr << column.warning << '\n';
    }
    std::ofstream stream(output, std::ios::binary);
    output_format_of(output).write(mesh, stream);
  } catch (const FileError &error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

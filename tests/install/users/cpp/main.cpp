#include <rbfmap/rbfmap.hpp>

#include <cstdio>

int main()
{
  const double corners[] = {0, 0, 1, 0, 0, 1, 1, 1};
  const double site[] = {0.25, 0.5};
  const double field[] = {1, 3, 5, 7};
  rbfmap::Mapping mapping({corners, 2}, {site, 2});
  std::printf("%.17g\n", mapping.map(field).at(0));
}

/* Stands for a librbfmap.so whose plugin table has another version than the host's. */

#include <rbfmap/plugin.h>

const rbfmap_api *rbfmap_plugin(int version)
{
  static const rbfmap_api table;
  return version == RBFMAP_PLUGIN_VERSION + 1 ? &table : NULL;
}

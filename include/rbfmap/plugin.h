/* For a host that links nothing of rbfmap: one entry point returns a table of the whole C API; see
 * docs/reference/library.md. */
#ifndef RBFMAP_PLUGIN_H
#define RBFMAP_PLUGIN_H

#include <rbfmap/rbfmap.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Rises with every change of the table. A host and its library must have the same. */
enum { RBFMAP_PLUGIN_VERSION = 4 };

/* clang-format off */
#define RBFMAP_FUNCTIONS(X)                                                                                            \
  X(version) X(last_error)                                                                                             \
  X(options_create) X(options_from_file) X(options_from_yaml) X(options_set) X(options_set_communicator)               \
  X(options_constraint) X(options_set_logger) X(options_destroy)                                                       \
  X(create) X(create_from_file) X(update) X(result_components) X(reserve)                                              \
  X(map) X(map_transposed) X(map_async) X(map_transposed_async) X(wait) X(evaluate) X(deposit) X(gradient)             \
  X(cross_validate) X(matrix) X(matrix_factors) X(fail) X(report) X(warning) X(destroy)
/* clang-format on */

/** Each member is the function of rbfmap.h with that name after "rbfmap_". */
typedef struct rbfmap_api {
#define RBFMAP_MEMBER(name) __typeof__(&rbfmap_##name) name; /* NOLINT(bugprone-macro-parentheses) */
  RBFMAP_FUNCTIONS(RBFMAP_MEMBER)
#undef RBFMAP_MEMBER
} rbfmap_api;

/** Pass RBFMAP_PLUGIN_VERSION. For another version the result is NULL, and rbfmap_last_error says to rebuild. */
RBFMAP_API const rbfmap_api *rbfmap_plugin(int version);

/* NOLINTBEGIN(modernize-use-nullptr): this is C */

/** Opens a library by the rules of dlopen. On failure it returns NULL, with the reason in `message`. */
static inline const rbfmap_api *rbfmap_open(const char *library, char *message, size_t message_size)
{
  const rbfmap_api *(*entry)(int) = NULL;
  const rbfmap_api *api = NULL;
  void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  if (handle == NULL) {
    snprintf(message, message_size, "Cannot open rbfmap: %s. Give the path of librbfmap.so.", dlerror());
    return NULL;
  }
  *(void **)&entry = dlsym(handle, "rbfmap_plugin");
  api = entry != NULL ? entry(RBFMAP_PLUGIN_VERSION) : NULL;
  if (entry == NULL) {
    snprintf(message, message_size, "%s is not rbfmap. Give the path of librbfmap.so.", library);
  } else if (api == NULL) {
    snprintf(message, message_size,
             "This program was built for another version of rbfmap than %s. Rebuild it with "
             "that library's headers.",
             library);
  }
  if (api == NULL) {
    dlclose(handle);
  }
  return api;
}

/** Opens the library that a YAML file names on a line "library: PATH" without indentation, or else librbfmap.so.1.
 * A relative path with a slash starts at the file's folder. A host that parses YAML itself calls rbfmap_open. */
static inline const rbfmap_api *rbfmap_open_from_file(const char *path, char *message, size_t message_size)
{
  char line[4096];
  char library[2 * sizeof line] = "librbfmap.so.1";
  FILE *file = fopen(path, "r");
  if (file == NULL) {
    snprintf(message, message_size, "Cannot read the configuration \"%s\". Check the path.", path);
    return NULL;
  }
  while (fgets(line, sizeof line, file) != NULL) {
    const char *key = line + (strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    if (strncmp(key, "library:", 8) == 0) {
      const char *value = key + 8 + strspn(key + 8, " \t");
      const char quote[] = {*value, '\0'};
      const int quoted = *value == '"' || *value == '\'';
      const char *comment = quoted ? NULL : strstr(value, " #");
      size_t length = comment != NULL ? (size_t)(comment - value) : strcspn(value + quoted, quoted ? quote : "\r\n");
      const char *slash = strrchr(path, '/');
      value += quoted;
      while (length > 0 && (value[length - 1] == ' ' || value[length - 1] == '\t')) {
        --length;
      }
      snprintf(library, sizeof library, "%.*s%.*s",
               slash != NULL && *value != '/' && memchr(value, '/', length) != NULL ? (int)(slash - path) + 1 : 0, path,
               (int)length, value);
    }
  }
  fclose(file);
  return rbfmap_open(library, message, message_size);
}

/* NOLINTEND(modernize-use-nullptr) */

#ifdef __cplusplus
}
#endif

#endif

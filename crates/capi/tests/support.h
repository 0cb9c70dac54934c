// What the C test programs share.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "etho.h"

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s (%s)\n", __FILE__, __LINE__, #condition, etho_last_error()), exit(1)))
#define OK(call) REQUIRE((call) == ETHO_OK)

// The caller frees the bytes.
static inline uint8_t *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
    *size = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = malloc(*size + 1);
    REQUIRE(bytes && fread(bytes, 1, *size, file) == *size);
    fclose(file);
    return bytes;
}

static inline EthoPack load_pack(const char *path) {
    size_t size;
    uint8_t *bytes = read_file(path, &size);
    EthoPack pack;
    OK(etho_pack_load(bytes, size, &pack));
    free(bytes);
    return pack;
}

static inline EthoKey key_of(EthoCrowd crowd, const char *name, EthoType kind) {
    EthoKey key;
    OK(etho_crowd_key(crowd, name, kind, &key));
    return key;
}

// An action with one parameter, or with none if `kind` is zero.
static inline EthoCall action_of(EthoCrowd crowd, const char *name, EthoType kind) {
    EthoCall call;
    OK(etho_crowd_action(crowd, name, &kind, kind != 0, &call));
    return call;
}

static inline EthoValue number(uint64_t value) { return (EthoValue){ETHO_TYPE_FLOAT, {.number = (float)value}}; }

static inline EthoValue entity(uint64_t value) { return (EthoValue){ETHO_TYPE_ENTITY, {.entity = value}}; }

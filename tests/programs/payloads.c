// One mark for each feature of NVTX payload schemas, named after it.

#include <nvtx3/nvToolsExtPayload.h>
#include <stddef.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TYPE(name) NVTX_PAYLOAD_ENTRY_TYPE_##name
#define FLAG(name) NVTX_PAYLOAD_ENTRY_FLAG_##name
#define FIELD(name) NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_##name
#define SCHEMA(kind, entries, size, pack) \
  schema(#entries, NVTX_PAYLOAD_SCHEMA_TYPE_##kind, entries, COUNT(entries), size, pack)

typedef nvtxPayloadSchemaEntry_t Entry;

static nvtxDomainHandle_t domain;

static uint64_t schema(const char* name, uint64_t type, const Entry* entries, size_t count, size_t size,
                       size_t pack) {
  nvtxPayloadSchemaAttr_t attributes;
  memset(&attributes, 0xAB, sizeof attributes);  // A tool must not read the fields that the mask leaves out.
  attributes.fieldMask = FIELD(NAME) | FIELD(TYPE) | FIELD(ENTRIES) | FIELD(NUM_ENTRIES);
  attributes.name = name;
  attributes.type = type;
  attributes.entries = entries;
  attributes.numEntries = count;
  if (size != 0) {
    attributes.fieldMask |= FIELD(STATIC_SIZE);
    attributes.payloadStaticSize = size;
  }
  if (pack != 0) {
    attributes.fieldMask |= FIELD(ALIGNMENT);
    attributes.packAlign = pack;
  }
  return nvtxPayloadSchemaRegister(domain, &attributes);
}

static uint64_t enumeration(const char* name, const nvtxPayloadEnum_t* values, size_t count) {
  const nvtxPayloadEnumAttr_t attributes = {0x1E, name, values, count, sizeof(uint32_t)};
  return nvtxPayloadEnumRegister(domain, &attributes);
}

static void mark_all(const char* name, const nvtxPayloadData_t* payloads, int count) {
  nvtxEventAttributes_t attributes = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = name;
  attributes.payloadType = NVTX_PAYLOAD_TYPE_EXT;
  attributes.payload.ullValue = (uintptr_t)payloads;
  attributes.reserved0 = count;
  nvtxDomainMarkEx(domain, &attributes);
}

static void mark(const char* name, uint64_t id, const void* bytes, size_t size) {
  mark_all(name, &(nvtxPayloadData_t){id, size, bytes}, 1);
}

static void numbers(void) {
  struct {
    int8_t a;
    uint64_t b;
    int16_t c;
    double d;
    float e;
    int64_t f;
    size_t g;
  } value = {-8, UINT64_MAX, -300, 0.125, 1.5F, INT64_MIN, 77};
  const Entry numbers[] = {{0, TYPE(INT8), "a"},
                           {0, TYPE(UINT64), "b"},
                           {0, TYPE(SHORT), "c"},
                           {0, TYPE(DOUBLE), "d"},
                           {0, TYPE(FLOAT), "e"},
                           {0, TYPE(INT64), "f"},
                           {0, TYPE(SIZE), "Message size [bytes]"}};
  mark("numbers", SCHEMA(STATIC, numbers, sizeof value, 0), &value, sizeof value);
}

static void special_types(void) {
  struct {
    char letter;
    uint8_t byte;
    uint8_t bytes[3];
    void* address;
    uint32_t color;
    double nan;
  } value = {'x', 0xAB, {1, 2, 255}, (void*)0x1234, 0xFF00FF00, __builtin_nan("")};
  const Entry special[] = {{0, TYPE(CHAR), "letter"},
                           {0, TYPE(BYTE), "byte"},
                           {FLAG(ARRAY_FIXED_SIZE), TYPE(BYTE), "bytes", NULL, 3},
                           {0, TYPE(ADDRESS), "address"},
                           {0, TYPE(COLOR_ARGB), "color"},
                           {0, TYPE(DOUBLE), "nan"}};
  mark("special types", SCHEMA(STATIC, special, sizeof value, 0), &value, sizeof value);
}

static void nested(void) {
  typedef struct {
    uint8_t id;
    double x;
  } Point;
  struct {
    uint8_t tag;
    Point origin;
    Point corners[2];
    int32_t sizes[3];
  } value = {1, {2, 0.5}, {{3, 1.5}, {4, 2.5}}, {5, 6, 7}};
  const Entry point[] = {{0, TYPE(UINT8), "id"}, {0, TYPE(DOUBLE), "x"}};
  const uint64_t point_id = SCHEMA(STATIC, point, sizeof(Point), 0);
  const Entry shape[] = {{0, TYPE(UINT8), "tag"},
                         {0, point_id, "origin"},
                         {FLAG(ARRAY_FIXED_SIZE), point_id, "corners", NULL, 2},
                         {FLAG(ARRAY_FIXED_SIZE), TYPE(INT32), "sizes", NULL, 3}};
  mark("nested", SCHEMA(STATIC, shape, sizeof value, 0), &value, sizeof value);
}

static void packed(void) {
#pragma pack(push, 2)
  struct {
    uint8_t a;
    uint64_t b;
    uint8_t c;
    uint32_t d;
  } value = {1, 2, 3, 4};
#pragma pack(pop)
  const Entry packed[] = {
      {0, TYPE(UINT8), "a"}, {0, TYPE(UINT64), "b"}, {0, TYPE(UINT8), "c"}, {0, TYPE(UINT32), "d"}};
  mark("packed", SCHEMA(STATIC, packed, sizeof value, 2), &value, sizeof value);
}

static void offsets(void) {
  typedef struct {
    uint32_t skipped, first, second, also_skipped, last;
  } Sparse;
  const Sparse value = {9, 1, 2, 9, 3};
  const Entry sparse[] = {{0, TYPE(UINT32), "first", NULL, 0, offsetof(Sparse, first)},
                          {0, TYPE(UINT32), "second"},
                          {0, TYPE(UINT32), "last", NULL, 0, offsetof(Sparse, last)}};
  mark("offsets", SCHEMA(STATIC, sparse, sizeof value, 0), &value, sizeof value);
  const Entry reordered[] = {sparse[2], sparse[0]};
  mark("explicit offsets", SCHEMA(STATIC, reordered, sizeof value, 0), &value, sizeof value);
}

static void strings(void) {
  char on_the_stack[] = "pointed to";
  struct {
    char fixed[8];
    const char* pointer;
    nvtxStringHandle_t handle;
  } value = {"in\"line", on_the_stack, nvtxDomainRegisterStringA(domain, "registered")};
  const Entry strings[] = {{0, TYPE(CSTRING), "fixed", NULL, 8},
                           {0, TYPE(CSTRING), "pointer"},
                           {0, TYPE(NVTX_REGISTERED_STRING_HANDLE), "handle"}};
  mark("strings", SCHEMA(STATIC, strings, sizeof value, 0), &value, sizeof value);
  memset(on_the_stack, 0, sizeof on_the_stack);
}

static void enums(void) {
  const nvtxPayloadEnum_t operations[] = {{"sum", 0}, {"max", 1}};
  const nvtxPayloadEnum_t rights[] = {{"read", 1, 1}, {"write", 2, 1}, {"run", 4, 1}};
  const uint64_t operation = enumeration("operation", operations, COUNT(operations));
  const uint32_t value[] = {1, 7, 5};
  const Entry enums[] = {
      {0, operation, "known"}, {0, operation, "unknown"}, {0, enumeration("rights", rights, 3), "flags"}};
  mark("enums", SCHEMA(STATIC, enums, sizeof value, 0), value, sizeof value);
}

static void dynamic(void) {
  struct {
    uint32_t count;
    uint16_t items[3];
    char text[5];
    uint64_t after;
  } value = {3, {10, 20, 30}, "four", 99};
  const Entry dynamic[] = {{0, TYPE(UINT32), "count"},
                           {FLAG(ARRAY_LENGTH_INDEX), TYPE(UINT16), "items", NULL, 0},
                           {FLAG(ARRAY_ZERO_TERMINATED), TYPE(CSTRING), "text"},
                           {0, TYPE(UINT64), "after"}};
  mark("dynamic", SCHEMA(DYNAMIC, dynamic, 0, 0), &value, sizeof value);
}

static void matrix(void) {
  const int32_t value[] = {2, 3, 1, 2, 3, 4, 5, 6};
  const Entry matrix[] = {{FLAG(ARRAY_FIXED_SIZE), TYPE(INT32), "shape", NULL, 2},
                          {FLAG(ARRAY_LENGTH_INDEX), TYPE(INT32), "cells", NULL, 0}};
  mark("matrix", SCHEMA(DYNAMIC, matrix, 0, 0), value, sizeof value);
}

static void unions(void) {
  struct {
    uint32_t which;
    union {
      int32_t whole;
      double real;
    } number;
  } value = {1, {.real = 2.5}};
  const Entry number[] = {{0, TYPE(INT32), "whole"}, {0, TYPE(DOUBLE), "real"}};
  const Entry tagged[] = {{0, TYPE(UINT32), "which"},
                          {0, SCHEMA(UNION, number, sizeof value.number, 0), "number", NULL, 0}};
  mark("union", SCHEMA(STATIC, tagged, sizeof value, 0), &value, sizeof value);
}

static void several(void) {
  const uint32_t first[] = {1, 2};
  const uint32_t second[] = {3, 4};
  const Entry earlier[] = {{0, TYPE(UINT32), "a"}, {0, TYPE(UINT32), "b"}};
  const Entry later[] = {{0, TYPE(UINT32), "b"}, {0, TYPE(UINT32), "c"}};
  const nvtxPayloadData_t payloads[] = {{SCHEMA(STATIC, earlier, sizeof first, 0), sizeof first, first},
                                        {SCHEMA(STATIC, later, sizeof second, 0), sizeof second, second}};
  mark_all("several", payloads, 2);
}

static void unnamed(void) {
  const uint32_t value[] = {1, 2, 3};
  const Entry unnamed[] = {{0, TYPE(UINT32)}, {FLAG(HIDE), TYPE(UINT32), "hidden"}, {0, TYPE(UINT32)}};
  mark("unnamed", SCHEMA(STATIC, unnamed, sizeof value, 0), value, sizeof value);
  mark("predefined", TYPE(UINT32), value, sizeof *value);
  mark("predefined array", TYPE(UINT32), value, sizeof value);
  mark("predefined string", TYPE(CSTRING), "of unknown size", SIZE_MAX);
  mark("raw", NVTX_TYPE_PAYLOAD_SCHEMA_RAW, "\x01\xfe", 2);
}

static void range(void) {
  struct {
    const char* message;
    uint32_t step;
  } begin = {"range", 1};
  const uint32_t end = 2;
  const Entry opening[] = {{FLAG(EVENT_MESSAGE), TYPE(CSTRING), "message"}, {0, TYPE(UINT32), "step"}};
  const Entry closing[] = {{0, TYPE(UINT32), "result"}};
  const nvtxPayloadData_t first = {SCHEMA(STATIC, opening, sizeof begin, 0), sizeof begin, &begin};
  const nvtxPayloadData_t last = {SCHEMA(STATIC, closing, sizeof end, 0), sizeof end, &end};
  nvtxRangePushPayload(domain, &first, 1);
  nvtxRangePopPayload(domain, &last, 1);
}

int main(void) {
  domain = nvtxDomainCreateA("payloads");
  numbers();
  special_types();
  nested();
  packed();
  offsets();
  strings();
  enums();
  dynamic();
  matrix();
  unions();
  several();
  unnamed();
  range();
  return 0;
}

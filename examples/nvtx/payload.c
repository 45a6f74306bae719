// Attaches a structure to NVTX marks, whose fields SQL can then reach:
//
//   cc -I$NVTX_INCLUDE payload.c -o payload -ldl
//   profdb record -- ./payload
//   profdb query "SELECT payload ->> 'peer' AS peer, sum(payload ->> 'bytes') FROM events GROUP BY peer"

#include <nvtx3/nvToolsExtPayload.h>

typedef struct {
  const char* what;
  int32_t peer;
  uint64_t bytes;
} Transfer;

static const nvtxPayloadSchemaEntry_t kEntries[] = {
    {.type = NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, .name = "what", .flags = NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE},
    {.type = NVTX_PAYLOAD_ENTRY_TYPE_INT32, .name = "peer"},
    {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT64, .name = "bytes"},
};

static const nvtxPayloadSchemaAttr_t kSchema = {
    .fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                 NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES,
    .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
    .entries = kEntries,
    .numEntries = sizeof kEntries / sizeof *kEntries,
};

int main(void) {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("network");
  const uint64_t schema = nvtxPayloadSchemaRegister(domain, &kSchema);
  for (int i = 0; i < 4; ++i) {
    const Transfer transfer = {"send", i % 2, 1024 << i};
    const nvtxPayloadData_t payload = {schema, sizeof transfer, &transfer};
    nvtxMarkPayload(domain, &payload, 1);
  }
  return 0;
}

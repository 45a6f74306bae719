// Writes the nanoseconds that an NVTX range takes, without and with a payload: nvtx_ranges COUNT OUTPUT

#include <nvtx3/nvToolsExtPayload.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const long count = atol(argv[1]);
  nvtxDomainHandle_t domain = nvtxDomainCreateA("bench");
  const nvtxPayloadSchemaEntry_t entries[] = {{0, NVTX_PAYLOAD_ENTRY_TYPE_INT64, "step"},
                                              {0, NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, "loss"}};
  const nvtxPayloadSchemaAttr_t attributes = {
      .fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                   NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_STATIC_SIZE,
      .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
      .entries = entries,
      .numEntries = 2,
      .payloadStaticSize = 16};
  const uint64_t schema = nvtxPayloadSchemaRegister(domain, &attributes);
  nvtxEventAttributes_t event = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = "training step";

  const double start = now();
  for (long i = 0; i < count; ++i) {
    nvtxRangePushA("training step");
    nvtxRangePop();
  }
  const double middle = now();
  for (long i = 0; i < count; ++i) {
    const struct {
      int64_t step;
      double loss;
    } progress = {i, 0.5};
    nvtxPayloadRangePush(domain, &event, schema, &progress, sizeof progress);
    nvtxDomainRangePop(domain);
  }
  const double end = now();

  FILE* output = fopen(argv[2], "w");
  if (output == NULL) return 1;
  fprintf(output, "%f %f\n", (middle - start) / (double)count, (end - middle) / (double)count);
  return fclose(output);
}

// A shared object with a copy of NVTX of its own, which creates a domain that the program already has.

#include <nvtx3/nvToolsExtPayload.h>

int run_plugin(void) {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxEventAttributes_t attributes = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = "plug-in";
  const uint32_t iterations = 12;
  const nvtxPayloadData_t result = {NVTX_PAYLOAD_ENTRY_TYPE_UINT32, sizeof iterations, &iterations};

  // Opened by a core call, and closed by one of the payload extension.
  const int depth = nvtxDomainRangePushEx(domain, &attributes);
  return depth == 1 && nvtxRangePopPayload(domain, &result, 1) == 1 && nvtxDomainIsEnabled(domain) ? 0 : 1;
}

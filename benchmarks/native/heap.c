/* The allocator of compiled programs. It counts bytes, and poisons new and freed
   memory so that a read of either changes the results. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Padding after each buffer, so that a small overrun does not corrupt malloc's metadata. */
#define PADDING_BYTES 4096

/* caller.py reads these fields in this order. */
typedef struct {
  int64_t allocs, allocated, peak, copied, bad_frees, leaks;
} Counters;

typedef struct Buffer {
  struct Buffer *next;
  void *memory;
  int64_t bytes;
} Buffer;

static Counters counters;
static Buffer *live_buffers, *free_records;
static int64_t bytes_in_use, pending_bytes;
static int poison_byte;

static void poison_memory(void *memory, size_t bytes) {
  if (poison_byte) memset(memory, poison_byte, bytes);
}

static void count_allocation(int64_t bytes) {
  counters.allocs += 1;
  counters.allocated += bytes;
  bytes_in_use += bytes;
  if (counters.peak < bytes_in_use) counters.peak = bytes_in_use;
}

/* For caller.py. */

/* A poison_byte of 0 leaves memory as it is, for timed runs. */
void heap_begin(int byte) {
  counters = (Counters){0};
  bytes_in_use = 0;
  poison_byte = byte;
}

/* False if `memory` is not a live buffer. */
bool heap_release(void *memory) {
  Buffer **link = &live_buffers;
  while (*link && (*link)->memory != memory) link = &(*link)->next;
  Buffer *buffer = *link;
  if (!buffer) return false;
  *link = buffer->next;
  bytes_in_use -= buffer->bytes;
  poison_memory(memory, buffer->bytes);
  free(memory);
  buffer->next = free_records;
  free_records = buffer;
  return true;
}

void heap_end(Counters *report) {
  for (; live_buffers; counters.leaks += 1) heap_release(live_buffers->memory);
  *report = counters;
}

/* For the calls that instrument.py adds. */

/* The lowering asks for more than the buffer's size in order to align it, so the true size comes first. */
void heap_will_allocate(int64_t bytes) { pending_bytes = bytes; }

/* The stack and mutable globals count as in use until the call ends. */
void heap_will_reserve(int64_t bytes) { count_allocation(bytes); }

void heap_will_copy(int64_t bytes) { counters.copied += bytes; }

/* For MLIR's lowering of memref.alloc and memref.dealloc. */

void *_mlir_memref_to_llvm_alloc(size_t padded) {
  /* Records are reused, since small blocks between the buffers would keep malloc from merging freed ones. */
  enum { BATCH = 1024 };
  if (!free_records) {
    if (!(free_records = calloc(BATCH, sizeof(Buffer)))) abort();
    for (int i = 1; i < BATCH; i++) free_records[i - 1].next = &free_records[i];
  }
  Buffer *buffer = free_records;
  free_records = buffer->next;
  *buffer = (Buffer){live_buffers, malloc(padded + PADDING_BYTES), pending_bytes};
  if (!buffer->memory) abort();
  live_buffers = buffer;
  poison_memory(buffer->memory, padded + PADDING_BYTES);
  count_allocation(buffer->bytes);
  return buffer->memory;
}

void _mlir_memref_to_llvm_free(void *memory) {
  if (!heap_release(memory)) counters.bad_frees += 1;
}

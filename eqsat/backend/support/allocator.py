"""The allocator of compiled programs.

Each call owns one workspace, which lists the call's live blocks, so that a failed call can free them all. The workspace
also caches large freed blocks for later calls: the C library would unmap them, and each call would pay for the page
faults again. Between calls a workspace is kept in one of the program's slots, which are exchanged atomically. No lock
outlives a call, so a process can fork at any time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from eqsat.backend.support.routines import WORD_BYTES, RoutineBuilder, RoutineModule, Word, WordLike

DEFAULT_ALIGNMENT = 64
WORKSPACE_SLOT_COUNT = 8
NOT_ALLOCATED_BLOCK, DONATED_BLOCK = 0, 1
"""Stand for the block of memory that the call does not own. A result may alias only the second kind."""
_MAX_IDLE_CALL_COUNT = 4
_MIN_HUGE_PAGE_BYTES = 4 * 2**20
_PAGE_BYTES, _MADV_HUGEPAGE = 4096, 14
_UNLIMITED = 2**63 - 1


class BufferField(IntEnum):
    """The words of a buffer descriptor of the C ABI. `SHAPE` is the first of the sizes."""

    DATA, ALLOCATION, SHAPE = range(3)


class Block(IntEnum):
    """The record of one allocation. Compiled code reads `DATA`, and `LINK` is the address of the pointer to it."""

    DATA, NEXT, LINK, CAPACITY, LAST_CALL, IS_RESULT = range(6)


class Workspace(IntEnum):
    """Compiled code reads and writes `ERROR`. Each list is followed by the total capacity of its blocks."""

    ERROR, LOCK, CALL_INDEX, PEAK_BYTES, LIVE, LIVE_BYTES, CACHED, CACHED_BYTES = range(8)


module = RoutineModule()
MIN_CACHED_BYTES = module.define_global("eqsat_min_cached_bytes", f"i64 {32 * 1024}")
_MESSAGE = "error: out of memory: failed to allocate a result"
_OUT_OF_MEMORY = module.define_global("out_of_memory", f'[{len(_MESSAGE) + 1} x i8] c"{_MESSAGE}\\00"')


@contextmanager
def _hold_lock(code: RoutineBuilder, workspace: Word) -> Iterator[None]:
    """Only the threads of one parallel loop compete for the lock."""
    with code.emit_while(lambda: workspace.update_atomic(Workspace.LOCK, "xchg", 1)):
        code.call("sched_yield")
    yield
    workspace.update_atomic(Workspace.LOCK, "xchg", 0)


@contextmanager
def _visit_blocks(code: RoutineBuilder, first_block: Word) -> Iterator[Word]:
    """The loop body may remove the block that it is given."""
    cursor = code.create_variable(first_block)
    with code.emit_while(lambda: cursor.value):
        block = cursor.value
        cursor.value = block[Block.NEXT]
        yield block


def _set_link(code: RoutineBuilder, link: Word, block: Word) -> None:
    link[0] = block
    with code.emit_when(block):
        block[Block.LINK] = link


def _insert_block(code: RoutineBuilder, workspace: Word, list_field: Workspace, block: Word) -> None:
    _set_link(code, block.get_address(Block.NEXT), workspace[list_field])
    _set_link(code, workspace.get_address(list_field), block)
    workspace[list_field + 1] += block[Block.CAPACITY]


def _remove_block(code: RoutineBuilder, workspace: Word, list_field: Workspace, block: Word) -> None:
    _set_link(code, block[Block.LINK], block[Block.NEXT])
    workspace[list_field + 1] -= block[Block.CAPACITY]


def _destroy_block(code: RoutineBuilder, block: Word) -> None:
    code.call("free", block[Block.DATA])
    code.call("free", block)


@module.define
def create_block(code: RoutineBuilder, byte_count: Word, alignment: Word) -> Word:
    """Return a new block, or 0."""
    block = code.call("calloc", len(Block), WORD_BYTES)
    with code.emit_when(block):
        status = code.call("posix_memalign", block.get_address(Block.DATA), alignment, byte_count)
        with code.emit_when(status.truncate_to_int()):
            code.call("free", block)
            code.emit_return(0)
        block[Block.CAPACITY] = byte_count
        with code.emit_when(byte_count >= _MIN_HUGE_PAGE_BYTES):
            code.call("madvise", block[Block.DATA] & -_PAGE_BYTES, byte_count, _MADV_HUGEPAGE)
    return block


@module.define
def trim_cache(code: RoutineBuilder, workspace: Word, oldest_call: Word, max_bytes: Word) -> None:
    """Free the cached blocks that no call since `oldest_call` has used, and others until at most `max_bytes` remain."""
    with (
        _visit_blocks(code, workspace[Workspace.CACHED]) as block,
        code.emit_when((block[Block.LAST_CALL] < oldest_call) | (workspace[Workspace.CACHED_BYTES] > max_bytes)),
    ):
        _remove_block(code, workspace, Workspace.CACHED, block)
        _destroy_block(code, block)


@module.define
def obtain_block(code: RoutineBuilder, workspace: Word, byte_count: Word, alignment: Word) -> Word:
    """Return the smallest cached block that fits and is less than twice as large, or a new block, or 0."""
    best, capacity_bound = code.create_variable(0), code.create_variable(byte_count * 2)
    with _visit_blocks(code, workspace[Workspace.CACHED]) as block:
        capacity, is_aligned = block[Block.CAPACITY], (block[Block.DATA] & (alignment - 1)).equals(0)
        with code.emit_when(is_aligned & (capacity >= byte_count) & (capacity < capacity_bound.value)):
            best.value, capacity_bound.value = block, capacity
    with code.emit_when(best.value):
        _remove_block(code, workspace, Workspace.CACHED, best.value)
        code.emit_return(best.value)
    new_block = code.call(create_block, byte_count, alignment)
    with code.emit_when(new_block):
        code.emit_return(new_block)
    code.call(trim_cache, workspace, 0, 0)
    return code.call(create_block, byte_count, alignment)


@module.define
def eqsat_allocate(code: RoutineBuilder, workspace: Word, byte_count: Word, alignment: Word) -> Word:
    """Return a live block, or 0. Live and cached blocks together stay within twice the peak of the live ones."""
    with _hold_lock(code, workspace):
        block = code.call(obtain_block, workspace, byte_count, alignment)
        with code.emit_when(block):
            _insert_block(code, workspace, Workspace.LIVE, block)
            live_bytes = workspace[Workspace.LIVE_BYTES]
            with code.emit_when(live_bytes > workspace[Workspace.PEAK_BYTES]):
                workspace[Workspace.PEAK_BYTES] = live_bytes
            code.call(trim_cache, workspace, 0, workspace[Workspace.PEAK_BYTES] * 2 - live_bytes)
    return block


@module.define
def eqsat_free(code: RoutineBuilder, workspace: Word, block: Word) -> None:
    with code.emit_when(block > DONATED_BLOCK), _hold_lock(code, workspace):
        _remove_block(code, workspace, Workspace.LIVE, block)
        is_cached = block[Block.CAPACITY] >= code.get_symbol_address(MIN_CACHED_BYTES)[0]
        with code.emit_when(is_cached):
            block[Block.LAST_CALL] = workspace[Workspace.CALL_INDEX]
            _insert_block(code, workspace, Workspace.CACHED, block)
        with code.emit_when(is_cached.equals(0)):
            _destroy_block(code, block)


@module.define
def eqsat_export(
    code: RoutineBuilder, workspace: Word, buffer: Word, block: Word, data: Word, byte_count: Word
) -> None:
    """Make the descriptor `buffer` own the contiguous result at `data`, which lies in `block`.

    A donated argument is returned with no allocation. Other memory that the call does not own, and a block that is
    already a result, are copied.
    """

    def emit_completion(result_data: Word, allocation: WordLike) -> None:
        buffer[BufferField.DATA], buffer[BufferField.ALLOCATION] = result_data, allocation
        code.emit_return()

    with code.emit_when(block.equals(DONATED_BLOCK)):
        emit_completion(data, 0)
    with code.emit_when(block), code.emit_when(block[Block.IS_RESULT].equals(0)):
        block[Block.IS_RESULT] = 1
        emit_completion(data, block[Block.DATA])
    copy = code.call(eqsat_allocate, workspace, byte_count, DEFAULT_ALIGNMENT)
    with code.emit_when(copy):
        copy[Block.IS_RESULT] = 1
        emit_completion(code.call("memmove", copy[Block.DATA], data, byte_count), copy[Block.DATA])
    workspace[Workspace.ERROR] = code.get_symbol_address(_OUT_OF_MEMORY)


def _destroy_workspace(code: RoutineBuilder, workspace: Word) -> None:
    code.call(trim_cache, workspace, 0, 0)
    code.call("free", workspace)


@module.define
def eqsat_begin_call(code: RoutineBuilder, slots: Word) -> Word:
    """Return a workspace for one call, or 0."""
    with code.emit_for(WORKSPACE_SLOT_COUNT) as index:
        workspace = slots.update_atomic(index, "xchg", 0)
        with code.emit_when(workspace):
            code.emit_return(workspace)
    return code.call("calloc", len(Workspace), WORD_BYTES)


@module.define
def eqsat_end_call(code: RoutineBuilder, slots: Word, workspace: Word) -> int:
    """Leave the results to the caller if the call has succeeded, and free all else that is live. Return the error."""
    error = workspace[Workspace.ERROR]
    with _visit_blocks(code, workspace[Workspace.LIVE]) as block:
        with code.emit_when(error | block[Block.IS_RESULT].equals(0)):
            code.call("free", block[Block.DATA])
        code.call("free", block)
    with code.emit_when(error):
        _destroy_workspace(code, workspace)
        code.emit_return(error)
    workspace[Workspace.LIVE] = workspace[Workspace.LIVE_BYTES] = 0
    workspace[Workspace.CALL_INDEX] += 1
    code.call(trim_cache, workspace, workspace[Workspace.CALL_INDEX] - _MAX_IDLE_CALL_COUNT, _UNLIMITED)
    # Each slot's previous workspace moves on to the next slot.
    displaced = code.create_variable(workspace)
    with code.emit_for(WORKSPACE_SLOT_COUNT) as index:
        displaced.value = slots.update_atomic(index, "xchg", displaced.value)
        with code.emit_when(displaced.value.equals(0)):
            code.emit_return(0)
    _destroy_workspace(code, displaced.value)
    return 0


@module.define
def eqsat_release_workspaces(code: RoutineBuilder, slots: Word) -> None:
    with code.emit_for(WORKSPACE_SLOT_COUNT) as index:
        workspace = slots.update_atomic(index, "xchg", 0)
        with code.emit_when(workspace):
            _destroy_workspace(code, workspace)

"""The innermost loop of a sparse product, in LLVM's own terms.

Numba keeps a row's running sums in memory, which takes twice as long. Its cache of `kernels.py` does not notice a
change to this file, so touch that one too.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from linkstack.common.matrices import CACHE_LINE

FLOAT, INDEX = types.float32, types.intp
AHEAD = 24  # edges whose rows are fetched early, since the end of each short row stalls the processor's own guesses


def _sum_in_registers(
    _: Any,
    width: Any,
    first: Any,
    end: Any,
    columns: Any,
    weights: Any,
    source: Any,
    factor: Any,
    own: Any,
    own_factor: Any,
    out: Any,
    row: Any,
    d: Any,
) -> Any:
    """With `span` for d : d + width, and `edges` for first : end, this does what NumPy would write as

    out[row, span] = factor * weights[edges] @ source[columns[edges], span] + own_factor * own[row, span]
    """
    if any((table.dtype, table.layout) != (FLOAT, "C") for table in (source, own, out)):
        return None  # numba then says that the types do not fit
    signature = types.none(width, INDEX, INDEX, columns, weights, source, FLOAT, own, FLOAT, out, INDEX, INDEX)
    return signature, _emit


def _emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    width, columns, weights, source, own, out = (
        (signature.args[place], arguments[place]) for place in (0, 3, 4, 5, 7, 9)
    )
    first, end, factor, own_factor, row, d = (arguments[place] for place in (1, 2, 6, 8, 10, 11))
    vector = ir.VectorType(ir.FloatType(), width[0].literal_value)

    def address(array: Any, *indices: Any) -> Any:
        kind, value = array
        return cgutils.get_item_pointer(
            context, builder, kind, context.make_array(kind)(context, builder, value), indices
        )

    def entry(array: Any, index: Any, kind: Any) -> Any:
        return context.cast(builder, builder.load(address(array, index)), array[0].dtype, kind)

    def span(table: Any, row: Any) -> Any:
        return builder.bitcast(address(table, row, d), vector.as_pointer())

    def times(number: Any, values: Any) -> Any:
        lone = builder.insert_element(vector(None), number, cgutils.int32_t(0))
        copies = builder.shuffle_vector(lone, lone, ir.VectorType(cgutils.int32_t, vector.count)(None))
        return builder.fmul(copies, values, flags=["contract"])

    sums = cgutils.alloca_once_value(builder, vector(None))
    last = builder.sub(context.make_array(columns[0])(context, builder, columns[1]).nitems, end.type(1))
    with cgutils.for_range(builder, end, start=first) as edges:
        later = builder.add(edges.index, end.type(AHEAD))
        later = builder.select(builder.icmp_signed("<", later, last), later, last)
        _prefetch(builder, address(source, entry(columns, later, INDEX), d), 4 * vector.count)
        values = builder.load(span(source, entry(columns, edges.index, INDEX)), align=4)
        term = times(entry(weights, edges.index, FLOAT), values)
        builder.store(builder.fadd(builder.load(sums), term, flags=["contract"]), sums)
    total = builder.fadd(times(factor, builder.load(sums)), times(own_factor, builder.load(span(own, row), align=4)))
    builder.store(total, span(out, row), align=4)
    return context.get_dummy_value()


def _prefetch(builder: Any, start: Any, size: int) -> None:
    """Ask for these bytes to be brought into the nearest cache, for reading."""
    number, start = cgutils.int32_t, builder.bitcast(start, cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [start.type, number, number, number])
    prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for offset in range(0, size, CACHE_LINE):
        builder.call(prefetch, [builder.gep(start, [number(offset)]), number(0), number(3), number(1)])


sum_in_registers: Any = intrinsic(prefer_literal=True)(_sum_in_registers)

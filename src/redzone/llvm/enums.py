"""The C API's enumerations, as far as we use them. Plain ints keep the passes' loops quick."""


class Opcode:
    NONE = 0  # not an instruction
    RET = 1
    SWITCH = 3
    INDIRECT_BRANCH = 4
    INVOKE = 5
    UNREACHABLE = 7
    ADD = 8
    FADD = 9
    SUB = 10
    FSUB = 11
    MUL = 12
    FMUL = 13
    UDIV = 14
    SDIV = 15
    FDIV = 16
    UREM = 17
    SHL = 20
    LSHR = 21
    ASHR = 22
    AND = 23
    OR = 24
    XOR = 25
    ALLOCA = 26
    LOAD = 27
    STORE = 28
    GEP = 29
    TRUNC = 30
    ZEXT = 31
    SEXT = 32
    FP_TO_UI = 33
    FP_EXT = 38
    PTR_TO_INT = 39
    INT_TO_PTR = 40
    BITCAST = 41
    ICMP = 42
    FCMP = 43
    PHI = 44
    CALL = 45
    SELECT = 46
    EXTRACT_ELEMENT = 50
    INSERT_ELEMENT = 51
    SHUFFLE_VECTOR = 52
    EXTRACT_VALUE = 53
    INSERT_VALUE = 54
    FENCE = 55
    CMPXCHG = 56
    ATOMIC_RMW = 57
    RESUME = 58
    LANDING_PAD = 59
    FNEG = 66
    CALLBR = 67
    FREEZE = 68
    PTR_TO_ADDR = 69


class Kind:
    """Of a value. LLVM 23 renumbers those that follow these."""

    ARGUMENT = 0
    FUNCTION = 5
    ALIAS = 6
    GLOBAL_VARIABLE = 8
    CONSTANT_EXPRESSION = 10
    CONSTANT_INT = 18


class Linkage:
    EXTERNAL = 0
    AVAILABLE_EXTERNALLY = 1
    LINK_ONCE_ODR = 3
    WEAK = 5
    WEAK_ODR = 6
    APPENDING = 7
    INTERNAL = 8
    PRIVATE = 9
    EXTERNAL_WEAK = 12


class Visibility:
    DEFAULT = 0
    HIDDEN = 1


class Ordering:
    RELAXED = 2
    ACQUIRE = 4
    RELEASE = 5
    ACQUIRE_RELEASE = 6
    SEQUENTIAL = 7


class Predicate:
    EQ = 32
    NE = 33
    UGT = 34
    UGE = 35
    ULT = 36
    ULE = 37
    SGT = 38
    SGE = 39
    SLT = 40
    SLE = 41


_P = Predicate
NEGATED = {_P.EQ: _P.NE, _P.ULT: _P.UGE, _P.ULE: _P.UGT, _P.SLT: _P.SGE, _P.SLE: _P.SGT}
NEGATED |= {negated: plain for plain, negated in NEGATED.items()}

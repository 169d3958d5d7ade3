"""What each case of the kernel must give, by NumPy."""

import functools
import math

import numpy as np

__golden__ = {"kernel": {"calls": "golden"}}
__input__ = {"kernel": {"calls": "inputs"}}

X = np.random.default_rng(0).uniform(-3, 3, 256).astype(np.float32)

ONLY_ON_950 = {
    *[
        "SinOfLargeAngles",
        "Rint",
        "Hypot",
        "Fma",
        "Clamp",
        "Where",
        "SinCos",
        "Classes",
        "Logical",
        "Bitwise",
    ],
    *["PhiloxRandom", "BroadcastOfAnyRank", "SortWithConfig", "Interleave", "Scatter", "ScalarsOnEitherSide"],
    "WideningSum",
}
ONLY_ON_910B = {"GetReduceRepeatMaxMinSpr"}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def digamma(x):
    """By its series, with the tail as an integral."""
    n = np.arange(20000)[:, None]
    return -np.euler_gamma + (1 / (n + 1) - 1 / (n + x)).sum(0) + np.log((19999.5 + x) / 20000.5)


def whole(x, factor=1):
    return (x.astype(np.float32) * np.float32(factor)).astype(np.int64)


def philox(key, counter, rounds):
    words = [counter >> 32 * at & 0xFFFFFFFF for at in range(4)]
    for step in range(rounds):
        low, high = (key[0] + step * 0x9E3779B9) % 2**32, (key[1] + step * 0xBB67AE85) % 2**32
        (a, b), (c, d) = divmod(0xCD9E8D57 * words[2], 2**32), divmod(0xD2511F53 * words[0], 2**32)
        words = [a ^ words[1] ^ low, b, c ^ words[3] ^ high, d]
    return np.array(words)


def rows(x):
    return x.reshape(4, 32)[:, :29]


def of_rows(function, x):
    return function(x, axis=1, keepdims=True)


def softmax(x):
    return np.exp(x) / of_rows(np.sum, np.exp(x))


def elements(a, b, positive, unit):
    same = {
        "Floor": np.floor,
        "Ceil": np.ceil,
        "Trunc": np.trunc,
        "Sign": np.sign,
        "Sin": np.sin,
        "Cos": np.cos,
    }
    same |= {"Atan": np.arctan, "Sinh": np.sinh, "Cosh": np.cosh, "Tanh": np.tanh, "Asinh": np.arcsinh}
    same |= {"Exp": np.exp, "Rint": np.rint, "Sigmoid": sigmoid, "Gelu": gelu, "Digamma": digamma}
    same |= {name: np.vectorize(getattr(math, name.lower())) for name in ("Erf", "Erfc", "Lgamma")}
    left, right, base, exponent = whole(a, 999), whole(b, 999), whole(a, 2), whole(b, 2)
    p, q = whole(a) != 0, whole(b) != 0
    count = np.arange(128)
    groups = count[:64].reshape(2, 32).repeat(2, axis=0).ravel()
    scaled = np.float16(a) * np.tile(np.float16(b[:32] * 16), 4) + np.tile(np.float16(unit[:32]), 4)
    start = (4 << 96 | 3 << 64) + 2**64 - 2
    return {name: [function(a)] for name, function in same.items()} | {
        "Tan": [np.tan(unit)],
        "Asin": [np.arcsin(unit)],
        "Acos": [np.arccos(unit)],
        "Atanh": [np.arctanh(unit)],
        "Acosh": [np.arccosh(positive)],
        "Log": [np.log(positive)],
        "Log2": [np.log2(positive)],
        "Log10": [np.log10(positive)],
        "Frac": [np.modf(a)[0]],
        "Round": [np.round(count / 4 - 16)],
        "FasterGelu": [a * sigmoid(1.702 * a)],
        "FasterGeluV2": [
            a * (np.sign(a) * (0.5 - 0.1444 * (np.minimum(abs(0.7071 * a), 1.769) - 1.769) ** 2) + 0.5)
        ],
        "Silu": [a * sigmoid(a)],
        "Swish": [a * sigmoid(1.5 * a)],
        "Power": [positive**b],
        "PowerOfScalar": [3**b],
        "PowerToScalar": [a**3],
        "PowerOfIntegers": [np.where((exponent >= 0) | (abs(base) == 1), base ** abs(exponent), 0)],
        "Fmod": [np.fmod(a, b)],
        "GeGLU": [a * gelu(b)],
        "ReGlu": [a * np.maximum(b, 0)],
        "SwiGLU": [a * b * sigmoid(1.5 * b)],
        "ClampMax": [np.minimum(a, 1)],
        "ClampMin": [np.maximum(a, 1)],
        "Axpy": [2 * a + b],
        "Arange": [count / 2 - 3],
        "WholeHalfThroughPointer": [np.tanh(a.astype(np.float16).astype(float)).astype(np.float16)],
        "Xor": [left ^ right],
        "ReduceXorSum": [(whole(a, 9) ^ whole(b, 9)).sum()],
        "AscendQuant": [np.rint(64 * np.float16(a) + 0.5).clip(-128, 127), np.rint(scaled).clip(-128, 127)],
        "AscendDequant": [rows(left) * b[:29], left / 4],
        "AscendAntiQuant": [((whole(a, 4) + groups) * 2 * groups).astype(np.float16), (whole(a, 4) + 1) * 2],
        "SinOfLargeAngles": [np.sin(a * 2**20)],
        "Hypot": [np.hypot(a, b)],
        "Fma": [a * b + unit],
        "Clamp": [np.clip(a, -1, b)],
        "Where": [np.where(b > 0, a, 7)],
        "SinCos": [np.sin(a), np.cos(a)],
        "Classes": [test([1, np.inf, -np.inf, np.nan]) for test in (np.isnan, np.isinf, np.isfinite)],
        "Logical": [~p, p & q, p | q, p ^ q, p, p | q[0]],
        "Bitwise": [~left, left & right, left | right, left ^ right],
        "PhiloxRandom": [
            # The known answer that Philox's authors publish for the digits of pi.
            np.array([0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1], np.uint32).view(np.uint8),
            *[philox((1, 2), start + step, 7) % 2**23 / 2**23 for step in (0, 1, 3, 4, 6, 7)],
        ],
    }


def matrices(a, b, positive, unit, is_950):
    planes = np.arange(128).reshape(2, 2, 2, 16)[..., :3]

    def both_ways(function, x):
        matrix = x[:116].reshape(4, 29) if is_950 else rows(x)
        return [function(matrix, axis=1), function(matrix, axis=0)]

    x, y, square = rows(a), rows(b), positive.reshape(4, 32)
    top = of_rows(np.max, x)
    total = of_rows(np.sum, np.exp(x - top))
    both = np.maximum(top, of_rows(np.max, y))
    joint = of_rows(np.sum, np.exp(np.hstack([x, y]) - both))
    mean, variance = of_rows(np.mean, x), of_rows(np.var, x)
    normal = (x - mean) / np.sqrt(variance + 0.125) * b[:29] + unit[:29]
    given = 1 / np.sqrt(positive[:4, None] + 0.125)
    kept = np.unpackbits(whole(positive, 50)[:16].astype(np.uint8), bitorder="little")
    order = np.argsort(-whole(a)[:100], kind="stable")
    return {
        "ScratchSizes": [
            [
                12000,
                768,
                8000,
                512,
                1024,
                1024,
                2048,
                2048,
                1664,
                1664,
                2432,
                2432,
                1152,
                1152,
                1280,
                1280,
                12000,
                768,
            ],
            [12000, 12000, 1696, 1696, 1312, 1312, 0, 0]
            if is_950
            else [20256, 1536, 1664, 416, 2112, 1024, 3392, 512],
            [3200, 1024, 2848, 2848],
            [8192, 1024, 1088, 1088],
        ],
        "ReduceSum": both_ways(np.sum, positive),
        "ReduceMean": both_ways(np.mean, positive),
        "ReduceProd": both_ways(np.prod, positive),
        "ReduceMax": both_ways(np.max, a),
        "ReduceMin": both_ways(np.min, a),
        "ReduceAny": both_ways(np.any, a > 2.8),
        "ReduceAll": both_ways(np.all, a < 2.8),
        "Sum": [rows(positive).sum(1)],
        "Mean": [rows(positive).mean(1)],
        "CumSum": [square.cumsum(1), square.cumsum(0), square.sum(0)],
        "Broadcast": [a[:5].repeat(7), np.tile(a[:8], 5)],
        "BroadcastOfAnyRank": [np.broadcast_to(a[:6].reshape(1, 3, 1, 2), (2, 3, 5, 2))],
        "Pad": [
            np.pad(a[:116].reshape(4, 29), ((0, 0), (1, 2)), constant_values=7),
            np.where(np.isin(np.arange(32), (29, 30)), 7, a.reshape(4, 32)),
            rows(a),
        ],
        "TransData": [
            np.pad(planes, ((0, 0), (0, 1), (0, 0), (0, 0))).transpose(0, 2, 3, 1),
            planes,
            np.pad(planes, ((0, 14), (0, 1), (0, 0), (0, 0))).transpose(2, 3, 0, 1),
            planes,
        ],
        "SelectWithBytesMask": [
            np.where(b > 0, 9, a),
            np.where(b.reshape(4, 32)[:, :16].ravel() > 0, a[:64], 9),
        ],
        "DropOut": [2 * a * kept, 2 * a * (b > 0)],
        "SoftMax": [
            softmax(x),
            total.repeat(8),
            top.repeat(8),
            np.exp(y - top) / total,
            softmax(a.reshape(4, 32)),
            softmax(x),
        ],
        "LogSoftMax": [np.log10(softmax(x))],
        "SoftmaxFlashV2": [np.exp(x - top), np.exp(y - both), joint, both, np.exp(top - both)],
        "SoftmaxGrad": [(x - of_rows(np.sum, x * y)) * y, (x * y).sum(1).repeat(8)],
        "AdjustSoftMaxRes": [1, 0, np.where(np.arange(128) // 32 == 2, 7, a)],
        "LayerNorm": [normal, mean, variance, normal, mean, 1 / np.sqrt(variance + 0.125)],
        "RmsNorm": [x / np.sqrt(of_rows(np.mean, x * x) + 0.125) * b[:29]],
        "Normalize": [(x - unit[:4, None]) * given * b[:29], given],
        "Welford": [moment(positive[:count]) for count in (64, 104, 104) for moment in (np.mean, np.var)],
        "TopK": [
            -np.sort(-x)[:, :5],
            np.argsort(-x)[:, :5],
            np.sort(a.reshape(4, 32))[:, :5],
            np.argsort(a.reshape(4, 32))[:, :5] + 32 * np.arange(4)[:, None],
        ],
        "SortWithConfig": [np.sort(a[:100]), np.argsort(a[:100]), whole(a)[order], 2 * order],
    }


def basic(a, b, positive, unit, is_950):
    count = np.arange(512) % 251
    halves = np.hstack([count.reshape(16, 32)[:, 16:].T, np.zeros((16, 16))])
    woven = np.stack([a[:10], b[:10]], axis=1)
    joined = np.concatenate([a[:10], b[:10]])
    ties = np.argsort(-whole(a), kind="stable")
    runs = (np.argsort(-a.reshape(4, 32)) + 32 * np.arange(4)[:, None]).ravel()
    last = max(a[:32].min(), a[32:64].min())
    places = np.arange(128) * 7 % 50
    everything = np.concatenate([a, b])
    return {
        "TransDataTo5HD": [halves, count.reshape(16, 32).T, count[:128].reshape(16, 8).T],
        "Transpose": [
            np.arange(256).reshape(16, 16).T,
            a[:96].reshape(2, 3, 16).transpose(0, 2, 1),
            a[:96].reshape(2, 16, 3).transpose(0, 2, 1),
        ],
        "Interleave": [woven, joined[::2], joined[1::2], a[:10:2], a[1:10:2]],
        "Sort": [whole(a)[ties], ties, 12],
        "MrgSort": [
            a[runs],
            runs,
            -np.sort(-a),
            np.argsort(-a),
            (a[:32] >= last).sum(),
            (a[32:64] >= last).sum(),
        ],
        "GatherMask": [a[1:64:4], b[1:64:4], a[5:70], a[13:78]],
        "Gather": [a[places + 2], everything.reshape(-1, 8)[np.arange(8) % 3 * 2]],
        "SelectThroughRegister": [np.where(a < b, a, unit[0]), np.minimum(a, b)],
        "Scatter": [a[np.argsort(places[:50])]],
        "ScalarsOnEitherSide": [np.where(a > 1, 9, a), np.where(a < b[0], b[0], a)],
        "ReduceByType": [
            a.reshape(2, 64)[:, :50].min(1),
            positive.reshape(2, 64).sum(1),
            positive[:64].reshape(32, 2).sum(1),
            positive[:100].sum(),
            positive[:32].reshape(4, 8).sum(1),
            [0 if is_950 else 7] * 4,
        ],
        "GetReduceRepeatMaxMinSpr": [a.max(), a.argmax()],
        "WideningSum": [whole(positive, 8000).sum()],
        "Scalars": [8, 56, 64, 55, 8, -1, 55, -1, 3, 2, 2050, 256, 65504, 2**10, -65504, 1, -128, 127, 65535],
    }


@functools.cache
def cases(is_950):
    a, b = X.astype(np.float64).reshape(2, 128)
    operands = a, b, (abs(X[:128]) + 1).astype(np.float64), a / 4
    known = elements(*operands) | matrices(*operands, is_950) | basic(*operands, is_950)
    return {
        name: np.concatenate([np.ravel(part).astype(np.float64) for part in parts])
        for name, parts in known.items()
        if name not in (ONLY_ON_910B if is_950 else ONLY_ON_950)
    }


def inputs(x, **_):
    return [X]


def golden(x, call, is_950, **_):
    return cases(is_950)[call]

"""The local learning coefficient of a PyTorch module. torch is imported on use."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BytesIO
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from rlct.checks import whole
from rlct.sampling.batches import Batch, arguments, call, grouped
from rlct.sampling.langevin import NetworkCoefficient, minibatch_coefficient
from rlct.sampling.local import LocalCoefficient, LocalLoss
from rlct.spelling import listing
from rlct.values import Array

MOST_KEPT = 2**24  # numbers, of batches and their predictions, kept for reuse


def torch_learning_coefficient(
    module: Any,
    loss: Callable[[Any, Any], Any],
    data: Any,
    *,
    n: float | None = None,
    beta: float | None = None,
    gamma: float = 1.0,
    seed: int = 0,
    precision: float = 0.01,
    budget: int | None = None,
) -> LocalCoefficient:
    """`learning_coefficient` at the present weights of `module`, which is not changed.

    `loss(outputs, targets)` gives the mean over its rows, and may read the module's
    weights. `data` is a pair (inputs, targets), a dictionary of arguments and `labels`,
    a `Dataset`, or batches of either kind. They are joined, and every gradient uses
    all of them. `n` is its number of rows unless given. The parameters that require a
    gradient are sampled, in evaluation mode, and in float64 if the module and its
    device allow. The other arguments and the result are as in `learning_coefficient`.
    """
    import torch

    def select(batch: Any) -> Batch:
        given = arguments(module, batch)
        if isinstance(batch, Mapping):
            return given | {"labels": batch.get("labels")}
        if len(batch) != (len(given) + 1 if "0" in given else 2):
            raise ValueError("data must be tensors (inputs, targets)")
        return given | {"labels": batch[-1]}

    weights, free = _chosen(module, None)
    if isinstance(data, tuple | list) and data and torch.is_tensor(data[-1]):
        data = [data]
    groups = grouped(data, select, BytesIO(), whole("seed", seed))
    joined = [fetch(np.arange(count)) for fetch, count in groups]
    rows, device = sum(count for _, count in groups), weights[0].device
    owners = torch.nn.ModuleList(x for x in (module, loss) if hasattr(x, "modules"))
    start = _flat(weights)
    at = start[free].cpu().double().numpy()

    def prepared(dtype: Any) -> tuple[Any, ...]:
        def cast(part: Any) -> Any:
            kind = dtype if part.is_floating_point() else None
            return part.detach().to(device, kind, copy=True)

        flat = cast(start)
        held = {t: cast(t) for t in (*owners.parameters(), *owners.buffers())}
        xs = [{key: cast(part) for key, part in batch.items()} for batch in joined]
        ys = [x.pop("labels") for x in xs]
        setting = partial(_borrowed, owners, weights, flat, held)
        # Class weights make a mean of means wrong, so call the loss once if we can.
        once = len(ys) > 1 and len({y.shape[1:] for y in ys}) == 1

        def value(point: Array) -> Any:
            flat[free] = torch.from_numpy(point).to(flat)
            outputs = [call(module, x) for x in xs]
            if once and torch.is_tensor(outputs[0]):
                return loss(torch.cat(outputs), torch.cat(ys))
            pairs = zip(outputs, ys, strict=True)
            return sum(loss(out, y) * (len(y) / rows) for out, y in pairs)

        with setting():
            value(at)
        return value, setting

    try:
        value, setting = prepared(torch.float64)
    except (RuntimeError, TypeError, ValueError):
        # MPS has no float64, and a module's own code may insist on float32.
        value, setting = prepared(None)
    return LocalLoss(
        lambda point: value(point).detach().cpu().numpy(),
        lambda point: _slope(value(point), weights)[free].cpu().numpy(),
        *(at, beta, seed, precision, budget, setting),
    ).answer(rows if n is None else n, gamma)


def network_coefficient(
    module: Any,
    inputs: Any,
    likelihood: str,
    *,
    only: Mapping[str, Any] | None = None,
    n: float | None = None,
    gamma: float = 1.0,
    seed: int = 0,
    batch_size: int = 512,
    precision: float = 0.01,
    budget: int = 100_000,
) -> NetworkCoefficient:
    """The local learning coefficient of `module`, with its own predictions as truth.

    The loss is the mean over `inputs` of half the squared change in the outputs, if
    `likelihood` is "gaussian", or of the divergence between softmaxes over their last
    axis, if "categorical". `inputs` is a tensor with a row for each observation, or
    batches, each a tensor, a tuple that starts with the arguments, or a dictionary.
    `n` is the number of rows unless given. `only` maps names of parameters to True or
    a mask, and holds the rest fixed. Each step uses at most `batch_size` rows, on the
    module's device and in evaluation mode. The module is left as it was.

    It aims at a relative `precision`, and raises `CoefficientError` if `budget` steps
    leave it unsettled.
    """
    import torch

    if likelihood not in ("gaussian", "categorical"):
        raise ValueError('likelihood must be "gaussian" or "categorical"')
    weights, free = _chosen(module, only)
    flat, size = _flat(weights), whole("batch_size", batch_size, 1)
    at, rng = flat[free].clone(), np.random.default_rng(whole("seed", seed))
    generator = torch.Generator(at.device).manual_seed(seed)
    kept: dict[int, tuple[Batch, Any]] = {}

    def loss(x: Any, step: int) -> tuple[float, Any]:
        fetch, rows = batches[index := order[step]]
        if index in kept:
            batch, truth = kept[index]
        else:
            batch, flat[free] = {k: v.to(at.device) for k, v in fetch(rows).items()}, at
            truth = _predicted(module, batch, likelihood).detach().clone()
            if not kept:
                again = _predicted(module, batch, likelihood)
                if not torch.allclose(truth, again, atol=1e-5, equal_nan=True):
                    raise ValueError("module must not be random in evaluation mode")
            if len(kept) * sum(v.numel() for v in (truth, *batch.values())) < MOST_KEPT:
                kept[index] = batch, truth
        flat[free] = at + x
        out = _predicted(module, batch, likelihood)
        if likelihood == "gaussian":
            total = torch.nn.functional.mse_loss(out, truth, reduction="sum") / 2
        else:
            total = (truth.exp() * (truth - out)).sum()
        return total.item() / len(rows), _slope(total / len(rows), weights)[free]

    def noise() -> Any:
        return torch.empty_like(at).normal_(generator=generator)

    with TemporaryFile() as file:
        batches = [
            (fetch, rows)
            for fetch, count in grouped(inputs, partial(arguments, module), file, seed)
            for rows in np.array_split(rng.permutation(count), -(-count // size))
        ]
        ends = np.cumsum([len(rows) for _, rows in batches])
        drawn = rng.integers(ends[-1], size=whole("budget", budget) + 1)
        order = ends.searchsorted(drawn, side="right")
        n = int(ends[-1]) if n is None else n
        with _borrowed(module, weights, flat, {}):
            return minibatch_coefficient(
                loss, noise, n, gamma=gamma, precision=precision, budget=budget
            )


def _predicted(module: Any, batch: Batch, likelihood: str) -> Any:
    """The means or the log probabilities, from whatever the module wraps them in."""
    out = call(module, batch)
    out = getattr(out, "logits", out)
    if isinstance(out, Mapping):
        out = out.get("logits", [*out.values()] if len(out) == 1 else None)
    out = out[0] if isinstance(out, tuple | list) else out
    if not getattr(out, "requires_grad", False):
        raise ValueError("module must give a differentiable tensor, or one as `logits`")
    mask = batch.get("attention_mask", batch.get("0.attention_mask"))
    if mask is not None and out.ndim == 3:  # padding predicts nothing
        out = out[mask.bool()]
    if likelihood == "gaussian":
        return out
    if out.ndim not in (2, 3) or out.shape[-1] < 2:
        raise ValueError("the last of 2 or 3 axes must have a logit for each class")
    if out[0].min() >= 0 and (out.sum(-1) - 1).abs().max() < 1e-5:
        raise ValueError("the outputs must be logits, not probabilities")
    return out.log_softmax(-1).clamp(min=-1e30)


def _chosen(module: Any, only: Mapping[str, Any] | None) -> tuple[list[Any], Any]:
    """The parameters to sample, and an index to the free ones of all their entries."""
    import torch

    named = dict(module.named_parameters(remove_duplicate=False))
    if only is None:
        only = {name: True for name, w in named.items() if w.requires_grad}
    masks: dict[Any, Any] = {}
    for name, given in only.items():
        if name not in named:
            raise ValueError(f"only has {name!r}, which is none of {listing([*named])}")
        weight = named[name]
        mask = torch.as_tensor(given, device=weight.device).bool()
        if mask.shape not in ((), weight.shape):
            raise ValueError(f"the mask of {name!r} must have shape {[*weight.shape]}")
        if mask.any():
            masks[weight] = mask.expand(weight.shape) | masks.get(weight, False)
    if not masks or min(w.element_size() for w in masks) < 4:
        raise ValueError("module must have trainable weights, in float32 or float64")
    for layer in module.modules():  # an embedding's padding is fixed, and has no slope
        padding = getattr(layer, "padding_idx", None)
        if padding is not None and getattr(layer, "weight", None) in masks:
            masks[layer.weight][padding] = False
    free = _flat([*masks.values()])
    return [*masks], slice(None) if free.all() else free.nonzero()[:, 0]


@contextmanager
def _borrowed(
    module: Any, weights: list[Any], flat: Any, held: dict[Any, Any]
) -> Iterator[None]:
    """`module` in evaluation mode, with `weights` as views of `flat`; then as it was.

    The parameters stay the same objects, so that ties, hooks, and any reference that
    a loss holds all see the sampled values. `held` has stand-ins for other tensors.
    """
    import torch

    parts = flat.split([w.numel() for w in weights])
    held = held | {w: p.view(w.shape) for w, p in zip(weights, parts, strict=True)}
    with ExitStack() as undo:
        for layer in module.modules():
            # Pruning and weight_norm leave a computed weight among these attributes.
            undo.callback(vars(layer).update, dict(vars(layer)))
            if isinstance(layer, torch.nn.RNNBase) and flat.is_cuda:
                # cuDNN has no backward pass for these in evaluation mode.
                undo.enter_context(torch.backends.cudnn.flags(enabled=False))
        for tensor, stand_in in held.items():
            undo.callback(setattr, tensor, "data", tensor.data)
            tensor.data = stand_in
        for weight in weights:
            undo.callback(weight.requires_grad_, weight.requires_grad)
            weight.requires_grad_()
        module.eval()
        undo.enter_context(torch.enable_grad())
        yield


def _flat(parts: list[Any]) -> Any:
    import torch

    return torch.cat([part.to_dense().flatten() for part in parts]).detach()


def _slope(value: Any, weights: list[Any]) -> Any:
    import torch

    return _flat(torch.autograd.grad(value, weights, materialize_grads=True))

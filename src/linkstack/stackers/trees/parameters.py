"""Which of LightGBM's own parameters a config may set."""

from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator

# Any other may name a file or a machine, count on the columns' order, or make a score no probability or unrepeatable.
ALLOWED = {
    *("max_depth", "min_sum_hessian_in_leaf", "min_gain_to_split", "lambda_l1", "max_delta_step", "path_smooth"),
    *("feature_fraction_bynode", "extra_trees", "bagging_freq", "data_sample_strategy", "top_rate", "other_rate"),
    *("boosting", "drop_rate", "max_drop", "skip_drop", "uniform_drop", "xgboost_dart_mode", "boost_from_average"),
    *("linear_tree", "linear_lambda", "cegb_tradeoff", "cegb_penalty_split", "histogram_pool_size"),
    *("min_data_in_bin", "bin_construct_sample_cnt", "enable_bundle", "is_enable_sparse", "zero_as_missing"),
    *("use_quantized_grad", "num_grad_quant_bins", "quant_train_renew_leaf", "stochastic_rounding"),
}
OUR_KEYS = {
    "num_leaves": "lightgbm.leaves",
    "lambda_l2": "lightgbm.reg_lambda",
    "min_data_in_leaf": "lightgbm.min_child_samples",
    "bagging_fraction": "lightgbm.row_sampling",
    "feature_fraction": "lightgbm.column_sampling",
    "max_bin": "lightgbm.bins",
    "num_iterations": "`trees` in lightgbm.out_of_fold and lightgbm.final",
    "learning_rate": "`learning_rate` in lightgbm.out_of_fold and lightgbm.final",
    "seed": "seed",
}


def _by_main_names(given: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for name, value in given.items():
        main = name if name in ALLOWED else _main_name(name)
        if main in found:
            raise ValueError(f"{name} is another name of {main}, which is given twice")
        # LightGBM reads all parameters from one line, so a value with a space in it could set another.
        if not isinstance(value, bool | int | float | str) or len(str(value).split()) != 1 or "=" in str(value):
            raise ValueError(f"{name} must be a number, a word, true or false, not {value!r}")
        found[main] = value
    return dict(sorted(found.items()))


def _main_name(name: str) -> str:
    from lightgbm.basic import _ConfigAliases  # slow to import, and needed only for an alias or a mistake

    mains = {alias: main for main, aliases in _ConfigAliases._get_all_param_aliases().items() for alias in aliases}
    if name not in mains:
        close = get_close_matches(name, sorted(ALLOWED), n=1)
        raise ValueError(f"LightGBM has no parameter '{name}'" + "".join(f" (did you mean {one}?)" for one in close))
    if mains[name] in OUR_KEYS:
        raise ValueError(f"set {name} with the config key {OUR_KEYS[mains[name]]}")
    if mains[name] not in ALLOWED:
        raise ValueError(
            f"{name} cannot be set, since the stacker must give repeatable probabilities, from any columns and with no "
            f"other file. These can: {', '.join(sorted(ALLOWED))}"
        )
    return mains[name]


Parameters = Annotated[dict[str, Any], AfterValidator(_by_main_names)]

"""The netCDF format of results.

Version 1 is the dataset as xarray writes it. An attribute that netCDF would not give back as it is, such
as a dict, a list or `None`, is JSON text, and `kinetra_json_attributes` lists those.
"""

import json
import os
from typing import Any

import numpy as np
import xarray as xr

from kinetra._arguments import to_path
from kinetra._files import replacing

_VERSION = 1
_VERSION_KEY = "kinetra_format_version"
_JSON_KEY = "kinetra_json_attributes"


def write(ds: xr.Dataset, path: str | os.PathLike[str]) -> None:
    """Write `ds` atomically."""
    encoded = {name: _to_json(name, value) for name, value in ds.attrs.items() if not _is_native(value)}
    stored = ds.assign_attrs(encoded | {_VERSION_KEY: _VERSION, _JSON_KEY: json.dumps(list(encoded))})
    with replacing(path) as draft:
        stored.drop_encoding().to_netcdf(draft, engine="h5netcdf")


def read(path: str | os.PathLike[str]) -> xr.Dataset:
    """Read the whole file and close it."""
    with to_path(path).open("rb") as file:
        try:
            # xarray would take a variable in `day` for a date.
            ds = xr.load_dataset(file, engine="h5netcdf", decode_times=False, decode_timedelta=False)
        except (OSError, ValueError) as error:
            raise ValueError(f"{path} is damaged, or is not a netCDF-4 file: {error}") from error
    version = ds.attrs.pop(_VERSION_KEY, None)
    if version is None:
        raise ValueError(f"{path} was not written by ScanResult.to_netcdf; read it with xarray.open_dataset")
    if version != _VERSION:
        raise ValueError(
            f"{path} has format version {version}, and this release reads {_VERSION}; update kinetra"
        )
    for name in json.loads(ds.attrs.pop(_JSON_KEY)):
        ds.attrs[name] = json.loads(ds.attrs[name])
    return ds


def _is_native(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 1 and value.size > 1 and value.dtype.kind in "fi"
    return isinstance(value, float) or (isinstance(value, str) and value != "")


def _to_json(name: str, value: object) -> str:
    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray | np.generic):
            return item.tolist()
        raise ValueError(f"the attribute `{name}` holds a {type(item).__name__}; store it as text or numbers")

    return json.dumps(value, default=plain)

#!/bin/sh
# make_wheel.sh PYTHON DIR: copies that Python's h5py into DIR, laid out as a wheel. The wheel has its own renamed HDF5,
# which has no path to its neighbours: only the extension modules have one.
set -eu
package=$("$1" -c 'import importlib.util as u; print(u.find_spec("h5py").submodule_search_locations[0])')
core=$("$1" -c 'import h5py; print(h5py.defs.__file__)')
libs=$2/h5py.libs others=$(dirname "$1")/../lib
mkdir -p "$libs"
cp -rL "$package" "$2"
rm -rf "$2/h5py/_debian_h5py_mpi"

renames=
for path in $(ldd "$core" | awk '$1 ~ /^lib(hdf5|sz)/ { print $3 }'); do
  name=$(basename "$path")
  renamed=${name%%.*}-0a1b2c3d.${name#*.}
  cp -L "$path" "$libs/$renamed"
  patchelf --set-soname "$renamed" "$libs/$renamed"
  renames="$renames --replace-needed $name $renamed"
done

relink() {
  # shellcheck disable=SC2086 # three words for each library
  patchelf $renames "$1"
  patchelf --force-rpath --set-rpath "$2" "$1"
}
for library in "$libs"/*; do relink "$library" "$others"; done
find "$2/h5py" -name '*.so' | while read -r module; do relink "$module" "$libs:$others"; done

# shellcheck shell=bash
# Sourced by the other scripts: installs the dependencies if they are missing and activates them.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_folder=build-${WARPFIT_PRESET:-release}
build_folder=${build_folder%-release}

# Prints the prefix that holds the packages of environment file $1, installing them first if needed.
# The prefix is named after the file's content, so checkouts share it and an edit takes effect.
conda_prefix() {
    local file=$1 cache=${XDG_CACHE_HOME:-$HOME/.cache}/warpfit prefix
    prefix=$cache/env-$(sha256sum <"$file" | cut -c1-12)
    mkdir -p "$cache"
    (
        flock 9
        [[ -e $prefix/.complete ]] && exit 0
        echo "Installing the packages of $file into $prefix" >&2
        rm -rf "$prefix"
        # conda-forge's compilers have their platform in their names.
        if [[ $(uname -m) == aarch64 ]]; then
            sed 's/_linux-64/_linux-aarch64/' "$file" >"$prefix.yml"
            file=$prefix.yml
        fi
        if command -v micromamba >/dev/null; then
            micromamba create --yes --quiet --prefix "$prefix" --file "$file"
        elif command -v mamba >/dev/null; then
            mamba env create --yes --quiet --prefix "$prefix" --file "$file"
        elif command -v conda >/dev/null; then
            conda env create --quiet --prefix "$prefix" --file "$file"
        else
            echo "warpfit installs its dependencies with micromamba, mamba or conda, and none is on"
            echo "PATH. micromamba is one file and needs no root; get it as described at"
            echo "  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
            echo "and run this command again."
            false
        fi >&2 && touch "$prefix/.complete"
    ) 9>"$prefix.lock" || return 1
    echo "$prefix"
}

# Whether this machine has a driver before 580 or a GPU before Turing, neither of which CUDA 13
# serves. WARPFIT_CUDA=12 says so for other machines, such as the nodes of a cluster.
needs_cuda_12() {
    [[ ${WARPFIT_CUDA:-} == 12 ]] && return
    local listed
    listed=$(nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null) &&
        awk -F, '/^[0-9]/ && ($1 + 0 < 580 || $2 + 0 < 7.5) { old = 1 } END { exit !old }' <<<"$listed"
}

WARPFIT_PREFIX=$(conda_prefix "$root/environment.yml") || exit 1
export WARPFIT_PREFIX
export PATH=$WARPFIT_PREFIX/bin:$PATH

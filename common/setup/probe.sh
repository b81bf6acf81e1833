#!/bin/sh
# Finds the compilers, Criterion and the cards, and prints KEY=value lines; lists use commas.
# Make, set-up and the doctor all ask here, so they cannot disagree. Every run of make pays for
# it, which is why it is shell and not Python.
#
# Usage: probe.sh ROOT BUILD        Reads NVCC, CUDA_HOME, CC, CXX and ARCH from the environment.

root=$1
build=$2
deps=$root/.deps

# Prints nvcc's real path: started through a link, it does not find the rest of its toolkit.
find_nvcc() {
    if [ -n "$NVCC" ]; then
        set -- "$NVCC"
    else
        set -- "$deps/cuda/bin/nvcc" nvcc "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" \
            /usr/local/cuda/bin/nvcc
    fi
    for candidate; do
        path=$(command -v "$candidate") && [ -f "$path" ] && [ -x "$path" ] || continue
        real=$(readlink -f "$path")
        # A link to another program, such as ccache, works only under nvcc's name.
        [ "${real##*/}" = nvcc ] || real=$(realpath -s "$path")
        echo "$real"
        return
    done
}

# Usage: print_directory_holding KEY FILE DIRECTORY...
print_directory_holding() {
    key=$1 file=$2
    shift 2
    for directory; do
        if [ -f "$directory/$file" ]; then
            echo "$key=$(readlink -f "$directory")"
            return
        fi
    done
}

# nvcc's dry run names its own directories. Debian's layout adds to the system's instead.
print_toolkit() {
    echo "NVCC=$nvcc"
    "$nvcc" --version | sed -n 's/^Cuda compilation tools.*, V\([0-9.]*\).*/NVCC_VERSION=\1/p'
    named=$("$nvcc" -dryrun -E -x cu /dev/null 2>&1 |
        sed -En 's/^#\$ (INCLUDES|LIBRARIES)=//p' | sed 's/"-[IL]/ /g; s/"//g')
    top=${nvcc%/bin/*}
    print_directory_holding CUDA_INCLUDE cuda_runtime.h $named "$top/include"
    print_directory_holding CUDA_LIB libcudart_static.a $named "$top/lib64" "$top/lib" \
        "$top"/lib/*-linux-gnu
}

print_criterion() {
    for prefix in "$deps/criterion" /usr/local /usr; do
        if [ -f "$prefix/include/criterion/criterion.h" ]; then
            echo "CRITERION=$prefix"
            return
        fi
    done
    prefix=$(pkg-config --variable=prefix criterion 2>/dev/null) && echo "CRITERION=$prefix"
}

# Sets `cards` to their architectures (86 for compute capability 8.6) and `driver` to the newest
# CUDA that the driver knows. nvidia-smi can take seconds, so its answer is kept, but only for
# this boot of this machine and this job's share of it.
find_cards() {
    cards= driver=
    smi=$(command -v nvidia-smi || command -v /usr/lib/wsl/lib/nvidia-smi) || return
    echo "NVIDIA_SMI=$smi"
    key=$({
        cat /proc/sys/kernel/random/boot_id /proc/self/cgroup "$smi"
        uname -n
        echo /dev/nvidia* "$CUDA_VISIBLE_DEVICES" "$NVIDIA_VISIBLE_DEVICES"
    } 2>/dev/null | cksum)
    cache=$build/toolchain/cards
    { IFS=: read -r cached_key cards driver <"$cache"; } 2>/dev/null &&
        [ "$cached_key" = "$key" ] && return

    cards=$(timeout 20 "$smi" --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        sed -En 's/^([0-9]+)\.([0-9])\s*$/\1\2/p' | sort -nu | paste -sd,)
    driver=$(timeout 20 "$smi" 2>/dev/null | sed -En 's/.*CUDA[A-Z ]*Version: *([0-9.]+).*/\1/p')
    [ -n "$cards" ] || return
    {
        mkdir -p "${cache%/*}" && echo "$key:$cards:$driver" >"$cache.$$" && mv "$cache.$$" "$cache"
    } 2>/dev/null
}

# Prints the best code that nvcc has for one architecture: machine code of the same generation,
# or else its newest PTX, which the driver compiles at the first launch. Nothing if it has neither.
best_code() {
    wanted=${1%[af]}
    best=0
    for known in $known_architectures; do
        [ "$known" -le "$wanted" ] && [ "$known" -gt "$best" ] && best=$known
    done
    if [ "$best" -eq 90 ] && [ "$wanted" -eq 90 ]; then
        echo sm_90a # Every 9.0 card has wgmma, which plain sm_90 leaves out.
    elif [ "$best" -eq "$wanted" ]; then
        echo "sm_$1"
    elif [ $((best / 10)) -eq $((wanted / 10)) ]; then
        echo "sm_$best"
    elif [ "$best" -gt 0 ]; then
        echo "compute_$best"
    fi
}

print_codes() {
    [ -n "$1" ] || return
    known_architectures=$("$nvcc" --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$/\1/p')
    codes= too_old=
    for architecture in $(echo "$1" | tr , ' '); do
        code=$(best_code "$architecture")
        if [ -n "$code" ]; then codes=$codes,$code; else too_old=$too_old,$architecture; fi
    done
    echo "CODES=${codes#,}"
    echo "TOO_OLD=${too_old#,}"
}

find_cards
echo "CARDS=$cards"
echo "DRIVER_CUDA=$driver"

asked=$(echo "$ARCH" | sed 's/sm_//g; s/\.//g; s/[ ;,][ ;,]*/,/g')
if [ "$asked" = none ]; then
    architectures=
elif echo "$asked" | grep -Eqx '[1-9][0-9]{1,2}[af]?(,[1-9][0-9]{1,2}[af]?)*'; then
    architectures=$asked
else
    [ -z "$asked" ] || echo "BAD_ARCH=yes"
    architectures=$cards
fi
echo "ARCHITECTURES=$architectures"

nvcc=$(find_nvcc)
if [ -n "$nvcc" ]; then
    print_toolkit
    print_codes "$architectures"
fi
print_criterion
echo "CC_VERSION=$(${CC:-gcc} -dumpfullversion -dumpversion 2>/dev/null)"
echo "CXX_VERSION=$(${CXX:-g++} -dumpfullversion -dumpversion 2>/dev/null)"

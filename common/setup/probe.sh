#!/bin/sh
# Finds the compilers, Criterion and the cards, and prints KEY=value lines; lists use commas.
# Make, set-up and the doctor all ask here, so they cannot disagree. Every run of make pays for
# it, which is why it is shell and not Python, and starts as few programs as it can.
#
# Usage: probe.sh ROOT BUILD        Reads NVCC, CUDA_HOME, CC, CXX and ARCH from the environment.

root=$1
build=$2
deps=$root/.deps

# Sets `nvcc` to its real path: started through a link, it does not find the rest of its toolkit.
find_nvcc() {
    nvcc=
    if [ -n "$NVCC" ]; then
        set -- "$NVCC"
    else
        set -- "$deps/cuda/bin/nvcc" nvcc "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" \
            /usr/local/cuda/bin/nvcc
    fi
    for path; do
        case $path in */*) ;; *) path=$(command -v "$path") ;; esac
        [ -f "$path" ] && [ -x "$path" ] || continue
        nvcc=$(readlink -f "$path")
        # A link to another program, such as ccache, works only under nvcc's name.
        [ "${nvcc##*/}" = nvcc ] || nvcc=$(realpath -s "$path")
        return
    done
}

# Usage: directory_holding FILE DIRECTORY...
directory_holding() {
    file=$1
    shift
    for directory; do
        if [ -f "$directory/$file" ]; then
            readlink -f "$directory"
            return
        fi
    done
}

# Usage: keep NAME TEXT        The build directory may be read-only.
keep() {
    kept=$build/toolchain/$1
    { mkdir -p "${kept%/*}" && echo "$2" >"$kept.$$" && mv "$kept.$$" "$kept"; } 2>/dev/null
}

# Sets `include` and `lib`. nvcc's dry run names its own directories; Debian's layout adds to the
# system's instead. That run takes longer than all the rest, so its answer is kept while it holds.
find_directories() {
    { read -r cached_key && read -r include && read -r lib; } 2>/dev/null <"$build/toolchain/toolkit" &&
        [ "$cached_key" = "$nvcc $version" ] && [ -f "$include/cuda_runtime.h" ] &&
        [ -f "$lib/libcudart_static.a" ] && return

    named=$("$nvcc" -dryrun -E -x cu /dev/null 2>&1 |
        sed -En 's/^#\$ (INCLUDES|LIBRARIES)=//p' | sed 's/"-[IL]/ /g; s/"//g')
    top=${nvcc%/bin/*}
    include=$(directory_holding cuda_runtime.h $named "$top/include")
    lib=$(directory_holding libcudart_static.a $named "$top/lib64" "$top/lib" "$top"/lib/*-linux-gnu)
    [ ! -d "$build" ] || keep toolkit "$nvcc $version
$include
$lib"
}

print_toolkit() {
    echo "NVCC=$nvcc"
    version=$("$nvcc" --version)
    case $version in
    *"Cuda compilation tools"*", V"*)
        version=${version##*, V}
        version=${version%%[!0-9.]*}
        echo "NVCC_VERSION=$version"
        ;;
    esac
    find_directories
    [ -z "$include" ] || echo "CUDA_INCLUDE=$include"
    [ -z "$lib" ] || echo "CUDA_LIB=$lib"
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
    { IFS=: read -r cached_key cards driver <"$build/toolchain/cards"; } 2>/dev/null &&
        [ "$cached_key" = "$key" ] && return

    cards=$(timeout 20 "$smi" --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        sed -En 's/^([0-9]+)\.([0-9])\s*$/\1\2/p' | sort -nu | paste -sd,)
    driver=$(timeout 20 "$smi" 2>/dev/null | sed -En 's/.*CUDA[A-Z ]*Version: *([0-9.]+).*/\1/p')
    [ -z "$cards" ] || keep cards "$key:$cards:$driver"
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

case $ARCH in
"" | none) asked=$ARCH ;;
*) asked=$(echo "$ARCH" | sed 's/sm_//g; s/\.//g; s/[ ;,][ ;,]*/,/g') ;;
esac
if [ "$asked" = none ]; then
    architectures=
elif [ -n "$asked" ] &&
    echo "$asked" | grep -Eqx '[1-9][0-9]{1,2}[af]?(,[1-9][0-9]{1,2}[af]?)*'; then
    architectures=$asked
else
    [ -z "$asked" ] || echo "BAD_ARCH=yes"
    architectures=$cards
fi
echo "ARCHITECTURES=$architectures"

find_nvcc
if [ -n "$nvcc" ]; then
    print_toolkit
    print_codes "$architectures"
fi
print_criterion
echo "CC_VERSION=$(${CC:-gcc} -dumpfullversion -dumpversion 2>/dev/null)"
echo "CXX_VERSION=$(${CXX:-g++} -dumpfullversion -dumpversion 2>/dev/null)"

# shellcheck shell=bash
# Sourced by the other scripts: the packages that Mote needs, and how it is built.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  g++ cmake ninja-build pkg-config
  libcxxopts-dev libegl-dev libfast-float-dev libfmt-dev libglew-dev libglfw3-dev libglm-dev libhwy-dev libimgui-dev
  libspng-dev libstb-dev libtbb-dev libtinyexr-dev libtinyobjloader-dev libtomlplusplus-dev
  nlohmann-json3-dev zlib1g-dev
  libegl-mesa0 libgl1-mesa-dri libglx-mesa0
)
test_packages=(libbenchmark-dev libgmock-dev libgtest-dev librapidcheck-dev ffmpeg glslang-tools locales xdotool xvfb
  libepoxy-dev libopenscenegraph-dev libsdl2-dev python3-numpy)

install_missing() {
  local missing=() package sudo=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Mote needs the likes of: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing: ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

has_nvcc() {
  command -v nvcc >/dev/null || [[ -x ${CUDA_PATH:-/usr/local/cuda}/bin/nvcc ]]
}

has_nvidia_card() {
  [[ -e /proc/driver/nvidia || -e /usr/lib/wsl/lib/libcuda.so ]] || grep -qs 0x10de /sys/bus/pci/devices/*/vendor
}

# build PRESET [targets]. MOTE_CUDA=OFF leaves CUDA out, and MOTE_STRICT=ON makes warnings errors.
build() {
  local preset=$1 log=$root/build/configure.log
  shift
  if [[ ${MOTE_CUDA:-ON} != OFF ]] && has_nvidia_card && ! has_nvcc; then
    echo "There is an NVIDIA card but no nvcc, so Mote will run on OpenGL. For CUDA, install the toolkit" \
      "(12.0 or later): 'sudo apt-get install nvidia-cuda-toolkit' on Ubuntu 24.04 or Debian 13," \
      "or from https://developer.nvidia.com/cuda-downloads. Then run this again." >&2
  fi
  mkdir -p "$root/build"
  cmake -S "$root" --preset "$preset" ${MOTE_CUDA:+"-DMOTE_CUDA=$MOTE_CUDA"} ${MOTE_STRICT:+"-DMOTE_STRICT=$MOTE_STRICT"} \
    >"$log" 2>&1 || { cat "$log" >&2 && return 1; }
  cmake --build "$root/build" --parallel "$(nproc)" ${1:+--target "$@"} >&2
}

install_for_tests() {
  install_missing "${build_packages[@]}" "${test_packages[@]}"
}

# fetch_source WORK PACKAGE: unpacks a Debian source package under WORK/PACKAGE, leaving the system's apt lists alone.
fetch_source() {
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$1/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State::Lists=$1/apt/lists" -o "Dir::Cache=$1/apt" -o APT::Sandbox::User="$(id -un)")
  if [[ ! -e $1/apt/sources.list ]]; then
    mkdir -p "$1/apt/lists/partial"
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u >"$1/apt/sources.list"
    "${apt[@]}" update
  fi
  mkdir -p "$1/$2"
  (cd "$1/$2" && "${apt[@]}" source "$2" >/dev/null)
}

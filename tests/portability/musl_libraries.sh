#!/bin/sh
# Usage: musl_libraries.sh PREFIX
# Builds the libraries that actprec and its tests need against musl, from Debian's source packages, without root.
set -eu
mkdir -p "$1/work/lists/partial" "$1/work/cache" "$1/work/sources"
prefix=$(realpath "$1")
cd "$prefix/work"
unset MAKEFLAGS CPPFLAGS LDFLAGS
export CC=musl-gcc CFLAGS='-O1 -fPIC'
jobs=-j$(nproc)

apt_get() {
    apt-get -qq -o Dir::Etc::SourceParts="$PWD/sources" -o Dir::Etc::SourceList=/dev/null \
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/cache" "$@"
}

# Later arguments go to configure.
with_autotools() (
    cd "$1"-*/
    shift
    autoreconf -fi
    ./configure --prefix="$prefix" "$@"
    make "$jobs" install MAKEINFO=true
)

with_cmake() (
    cd "$1"-*/
    shift
    cmake -B build -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_FIND_ROOT_PATH="$prefix" \
        -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY \
        -DCMAKE_INSTALL_RPATH="$prefix/lib" "$@"
    make -C build "$jobs" install
)

. /etc/os-release
apt-get indextargets --format "deb-src \$(REPO_URI) \$(RELEASE) main" "Release: $VERSION_CODENAME" "Origin: Debian" |
    sort -u > sources/debian.list
apt_get update
apt_get source gmp mpfr4 jansson zlib libzip gsl cmocka

with_autotools gmp --disable-static --disable-assembly
with_autotools mpfr4 --disable-static --with-gmp="$prefix"
with_autotools jansson --disable-static
(cd zlib-*/ && ./configure --prefix="$prefix" && make "$jobs" install)
with_cmake libzip -DBUILD_TOOLS=OFF -DBUILD_REGRESS=OFF -DBUILD_EXAMPLES=OFF -DBUILD_DOC=OFF -DENABLE_GNUTLS=OFF
# OpenBLAS takes long to build, and GSL's plain matrix product serves as well.
(cd gsl-*/ && mkdir -p gsl && ln -sf ../cblas/gsl_cblas.h gsl/ && : > gsl/gsl_math.h && : > config.h &&
    $CC $CFLAGS -shared -I. -include stdlib.h '-DGSL_MAX(a,b)=((a)>(b)?(a):(b))' cblas/dgemm.c cblas/xerbla.c \
        -o "$prefix/lib/libcblas.so.3")
with_cmake cmocka -DWITH_EXAMPLES=OFF
cd "$prefix"
rm -rf work

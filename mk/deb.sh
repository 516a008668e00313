#!/bin/sh
# Usage: deb.sh STAGE VERSION SUMMARY FOLDER
# Packs the installation in STAGE/debian/actprec, where dpkg-shlibdeps expects it, as the one package in FOLDER.
set -eu
umask 022
version=$2
summary=$3
folder=$(realpath "$4")
cd "$1"
root=debian/actprec
library=$root/usr/lib/libactprec.so.$version
architecture=$(dpkg --print-architecture)

strip --strip-unneeded "$root/usr/bin/actprec" "$library"
strip --strip-debug "$root/usr/lib/libactprec.a"
gzip -9n "$root/usr/share/man/man1/actprec.1"
mkdir "$root/DEBIAN"
printf 'Source: actprec\n\nPackage: actprec\nArchitecture: any\n' > debian/control
libraries=$(dpkg-shlibdeps -O "$root/usr/bin/actprec" "$library")

cat > "$root/DEBIAN/control" <<END
Package: actprec
Version: $version
Architecture: $architecture
Maintainer: The actprec authors
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, gnuplot-nox | gnuplot, libopenblas0-pthread | libopenblas0
Suggests: bash-completion, libmpfr-dev, pkg-config
Section: science
Priority: optional
Description: $summary
 actprec runs an activation and its gradient over every input of a format such
 as FP8, fp16 or bf16, and compares each result with a correctly rounded one.
 This package holds the program, the C library and its header.
END
echo "activate-noawait ldconfig" > "$root/DEBIAN/triggers"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum) > "$root/DEBIAN/md5sums"
chmod -R u=rwX,go=rX "$root"

dpkg-deb --root-owner-group --build "$root" actprec.deb > /dev/null
rm -f "$folder"/actprec_*.deb
mv actprec.deb "$folder/actprec_${version}_$architecture.deb"
echo "$folder/actprec_${version}_$architecture.deb"

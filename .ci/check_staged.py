"""Checks what a build with the staged release would not notice. The argument is its folder."""

import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

GROUP = "dev.boundpermit"


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def pom_faults(pom: Path, published: set[str]) -> list[str]:
    project = ElementTree.parse(pom).getroot()
    faults = [
        f"{pom.name} has no <{name}>"
        for name in ("name", "description", "licenses")
        if project.find("{*}" + name) is None
    ]
    if project.find("{*}parent") is not None:
        faults.append(f"{pom.name} needs a parent, which is not published")
    is_bom = project.findtext("{*}artifactId") == "permit-bom"
    for dependency in project.iterfind(".//{*}dependency"):
        artifact = dependency.findtext("{*}artifactId")
        if (is_bom or dependency.findtext("{*}groupId") == GROUP) and artifact not in published:
            faults.append(f"{pom.name} names {artifact}, which is not a published library of ours")
    return faults


def companion_faults(jar: Path) -> list[str]:
    """The sources, the Javadoc and the SBOM must each have real content."""
    faults = []
    for kind, wanted in (("sources", ".java"), ("javadoc", "package-summary.html")):
        with ZipFile(jar.with_name(f"{jar.stem}-{kind}.jar")) as archive:
            if not any(name.endswith(wanted) for name in archive.namelist()):
                faults.append(f"the {kind} of {jar.name} have no {wanted}")
    sbom = json.loads(jar.with_name(f"{jar.stem}-cyclonedx.json").read_bytes())
    listed = {component["name"] for component in sbom["components"]}
    if "bcprov-jdk18on" not in listed or "jqwik" in listed:
        faults.append(f"the SBOM of {jar.name} does not list its runtime dependencies alone")
    return faults


def export_faults(jars: list[Path]) -> list[str]:
    """The compiler does not check what an automatic module, such as the starter, may use."""
    descriptors = {jar: run("jar", "--describe-module", "--file", jar) for jar in jars}
    exports = re.findall(r"^qualified exports (\S+) to (.+)$", "".join(descriptors.values()), re.M)
    readers = {package: modules.split() for package, modules in exports}
    faults = []
    for jar, descriptor in descriptors.items():
        automatic = re.search(r"^(\S+)@\S+ automatic$", descriptor, re.M)
        if automatic is None:
            continue
        module = automatic[1]
        if not module.startswith(GROUP):
            faults.append(f"{jar.name} has no module name of its own")
        used = re.findall(r"-> (dev\.boundpermit\.\S*internal\S*)", run("jdeps", jar))
        faults += [
            f"{module} uses {package}, which is not exported to it"
            for package in sorted(set(used))
            if not package.startswith(module) and module not in readers.get(package, [])
        ]
    return faults


def main() -> None:
    poms = {pom.parts[-3]: pom for pom in Path(sys.argv[1]).glob("dev/boundpermit/*/*/*.pom")}
    jars = {name: pom.with_suffix(".jar") for name, pom in poms.items() if name != "permit-bom"}
    libraries = jars.keys() - {"permit-cli"}
    faults = [fault for pom in poms.values() for fault in pom_faults(pom, libraries)]
    faults += [fault for jar in jars.values() for fault in companion_faults(jar)]
    faults += export_faults([jars[name] for name in sorted(libraries)])
    if faults or not libraries:
        sys.exit("\n".join(faults) or "nothing is staged")


if __name__ == "__main__":
    main()

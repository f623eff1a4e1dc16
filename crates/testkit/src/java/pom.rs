use std::fmt;

/// Maven 3.8's own default compiler plugin knows no `release`.
const PLUGINS: [(&str, &str); 4] =
    [("compiler", "3.13.0"), ("resources", "3.3.1"), ("surefire", "3.5.2"), ("jar", "3.4.1")];

/// A small `pom.xml`, for Maven 3.8 and 3.9. Coordinates are `group:name:version`.
#[derive(Clone)]
pub struct Pom {
    coordinates: String,
    release: u32,
    modules: String,
    dependencies: String,
    other: String,
}

impl Pom {
    /// It targets Java 17.
    pub fn new(coordinates: &str) -> Self {
        let [modules, dependencies, other] = Default::default();
        Self { coordinates: elements(coordinates), release: 17, modules, dependencies, other }
    }

    pub fn release(self, release: u32) -> Self {
        Self { release, ..self }
    }

    /// The parent's pom is in the folder above.
    pub fn parent(self, coordinates: &str) -> Self {
        self.with(&format!("<parent>{}</parent>", elements(coordinates)))
    }

    pub fn module(mut self, folder: &str) -> Self {
        self.modules += &format!("<module>{folder}</module>");
        self
    }

    pub fn dependency(self, coordinates: &str) -> Self {
        self.dependency_with(coordinates, "")
    }

    pub fn test_dependency(self, coordinates: &str) -> Self {
        self.dependency_with(coordinates, "<scope>test</scope>")
    }

    pub fn dependency_with(mut self, coordinates: &str, xml: &str) -> Self {
        self.dependencies +=
            &format!("    <dependency>{}{xml}</dependency>\n", elements(coordinates));
        self
    }

    /// Adds any child of `<project>` other than `<properties>` and `<build>`.
    pub fn with(mut self, xml: &str) -> Self {
        self.other += &format!("  {xml}\n");
        self
    }
}

impl fmt::Display for Pom {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "<project xmlns=\"http://maven.apache.org/POM/4.0.0\">")?;
        writeln!(out, "  <modelVersion>4.0.0</modelVersion>\n  {}", self.coordinates)?;
        if !self.modules.is_empty() {
            writeln!(out, "  <packaging>pom</packaging>\n  <modules>{}</modules>", self.modules)?;
        }
        writeln!(out, "{}  <properties>", self.other)?;
        writeln!(out, "    <maven.compiler.release>{}</maven.compiler.release>", self.release)?;
        writeln!(out, "    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>")?;
        writeln!(out, "  </properties>\n  <dependencies>\n{}  </dependencies>", self.dependencies)?;
        writeln!(out, "  <build><pluginManagement><plugins>")?;
        for (name, version) in PLUGINS {
            let plugin =
                elements(&format!("org.apache.maven.plugins:maven-{name}-plugin:{version}"));
            writeln!(out, "    <plugin>{plugin}</plugin>")?;
        }
        writeln!(out, "  </plugins></pluginManagement></build>\n</project>")
    }
}

fn elements(coordinates: &str) -> String {
    let parts =
        ["groupId", "artifactId", "version", "classifier"].iter().zip(coordinates.split(':'));
    parts.map(|(tag, value)| format!("<{tag}>{value}</{tag}>")).collect()
}

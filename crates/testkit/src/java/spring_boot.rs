//! A Spring Boot web project, for a classpath of a real size.

use std::fs;
use std::path::PathBuf;

use super::central::{DEPENDENCY_PLUGIN, made_once, maven};
use crate::{Finished, Project, Sandbox};

const POM: &str = r#"<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>3.5.16</version>
    <relativePath/>
  </parent>
  <groupId>demo</groupId>
  <artifactId>shop</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-web</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
"#;

const APPLICATION: &str = r#"package shop;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.client.RestTemplate;

@SpringBootApplication
public class ShopApplication {
    private final RestTemplate warehouse = new RestTemplate();

    public List<String> stock(String url) {
        return List.of(warehouse.getForObject(url, String.class));
    }

    public static void main(String[] arguments) {
        SpringApplication.run(ShopApplication.class, arguments);
    }
}
"#;

/// The project `shop`, with the one class `shop.ShopApplication`. Its jars are downloaded.
pub fn spring_boot(sandbox: &Sandbox) -> Project {
    spring_boot_jars();
    let application = "src/main/java/shop/ShopApplication.java";
    sandbox.project("shop", &[("pom.xml", POM), (application, APPLICATION)])
}

/// That project's classpath as Maven gives it, test scope included, in the local repository.
pub fn spring_boot_jars() -> Vec<PathBuf> {
    let folder = made_once("spring-boot", POM, |folder| {
        fs::write(folder.join("pom.xml"), POM).unwrap();
        let mut list = maven();
        list.arg(format!("{DEPENDENCY_PLUGIN}:build-classpath")).arg("-Dmdep.outputFile=classpath");
        Finished::of(list.current_dir(folder)).succeeded();
    });
    std::env::split_paths(&fs::read_to_string(folder.join("classpath")).unwrap()).collect()
}

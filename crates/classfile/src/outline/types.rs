//! Types and annotations as Java writes them.

use super::{Writer, literals};
use crate::Parsed;
use crate::annotation::{Annotation, Value};
use crate::class::Attributes;
use crate::signature::{Type, TypeParameter};

/// Other compilers' records of the whole class, as kilobytes of binary in a string.
const UNREADABLE_ANNOTATIONS: [&str; 4] = [
    "kotlin/Metadata",
    "kotlin/coroutines/jvm/internal/DebugMetadata",
    "scala/reflect/ScalaLongSignature",
    "scala/reflect/ScalaSignature",
];

impl Writer<'_> {
    pub fn type_name(&mut self, of: &Type) -> Parsed<String> {
        Ok(match of {
            Type::Primitive(word) | Type::Wildcard(word, None) => (*word).to_owned(),
            Type::Wildcard(words, Some(bound)) => format!("{words} {}", self.type_name(bound)?),
            Type::Variable(name) => self.names.declare(name)?,
            Type::Array(element, dimensions) => {
                self.type_name(element)? + &"[]".repeat(*dimensions)
            }
            Type::Class(parts) => {
                let mut text = String::new();
                for (name, arguments) in parts {
                    if text.is_empty() {
                        text = self.names.class(name)?;
                    } else {
                        text += &format!(".{}", self.names.identifier(name)?);
                    }
                    if !arguments.is_empty() {
                        text += &format!("<{}>", self.joined(arguments, ", ", Self::type_name)?);
                    }
                }
                text
            }
        })
    }

    /// Such as ` throws A, B`, or nothing.
    pub fn clause(&mut self, keyword: &str, types: &[Type]) -> Parsed<String> {
        let list = self.joined(types, ", ", Self::type_name)?;
        Ok(if types.is_empty() { list } else { format!(" {keyword} {list}") })
    }

    pub fn generics(&mut self, generics: &[TypeParameter]) -> Parsed<String> {
        let list = self.joined(generics, ", ", |writer, parameter| {
            let name = writer.names.declare(&parameter.name)?;
            Ok(match parameter.bounds.as_slice() {
                [] => name,
                [only] if only.is("java/lang/Object") => name,
                bounds => name + " extends " + &writer.joined(bounds, " & ", Self::type_name)?,
            })
        })?;
        Ok(if generics.is_empty() { list } else { format!("<{list}>") })
    }

    pub fn annotation_lines(&mut self, attributes: &Attributes) -> Parsed<()> {
        const DEPRECATED: &str = "java/lang/Deprecated";
        let annotations = &attributes.annotations;
        // A Javadoc tag alone leaves only the attribute.
        if attributes.is_deprecated && !annotations.iter().any(|it| it.of.is(DEPRECATED)) {
            let name = self.names.class(DEPRECATED)?;
            self.line(&format!("@{name}"));
        }
        for annotation in annotations {
            if !UNREADABLE_ANNOTATIONS.iter().any(|name| annotation.of.is(name)) {
                let text = self.annotation(annotation)?;
                self.line(&text);
            }
        }
        Ok(())
    }

    /// Each is followed by a space.
    pub fn inline_annotations(&mut self, annotations: &[Annotation]) -> Parsed<String> {
        self.joined(annotations, "", |writer, annotation| Ok(writer.annotation(annotation)? + " "))
    }

    fn annotation(&mut self, annotation: &Annotation) -> Parsed<String> {
        let name = self.type_name(&annotation.of)?;
        let elements = match annotation.elements.as_slice() {
            [] => return Ok(format!("@{name}")),
            [(element, value)] if element == "value" => self.value(value)?,
            elements => self.joined(elements, ", ", |writer, (element, value)| {
                Ok(format!("{} = {}", writer.names.identifier(element)?, writer.value(value)?))
            })?,
        };
        Ok(format!("@{name}({elements})"))
    }

    pub fn value(&mut self, value: &Value) -> Parsed<String> {
        Ok(match value {
            Value::Constant(letter, constant) => literals::constant(*letter, constant),
            Value::Enum(of, name) => self.type_name(of)? + "." + &self.names.identifier(name)?,
            Value::Class(of) => self.type_name(of)? + ".class",
            Value::Annotation(annotation) => self.annotation(annotation)?,
            Value::Array(values) => format!("{{{}}}", self.joined(values, ", ", Self::value)?),
        })
    }

    fn joined<T>(
        &mut self,
        items: &[T],
        separator: &str,
        write: impl Fn(&mut Self, &T) -> Parsed<String>,
    ) -> Parsed<String> {
        let texts: Parsed<Vec<_>> = items.iter().map(|item| write(self, item)).collect();
        Ok(texts?.join(separator))
    }
}

package idegate;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.jdt.core.dom.*;

/** Where a text declares its types and their members, by syntax alone. */
final class Declarations {
  /** Parameters are erased, and qualified as far as they are written so. */
  record Declaration(Entities.Key key, Text.Position position) {}

  private final List<Declaration> all = new ArrayList<>();
  private final Text text;

  private Declarations(Text text) {
    this.text = text;
  }

  static List<Declaration> of(Source source) {
    Declarations declarations = new Declarations(new Text(source.text()));
    for (Object type : source.outline().types()) {
      declarations.addType("", (AbstractTypeDeclaration) type);
    }
    return declarations.all;
  }

  private void addType(String outer, AbstractTypeDeclaration type) {
    String name = outer + type.getName().getIdentifier();
    add(type.getName(), new Entities.Key(name, null, null));
    List<Object> members = new ArrayList<>((List<?>) type.bodyDeclarations());
    if (type instanceof EnumDeclaration own) {
      members.addAll((List<?>) own.enumConstants());
    } else if (type instanceof RecordDeclaration own) {
      members.addAll((List<?>) own.recordComponents());
    }
    for (Object member : members) {
      switch (member) {
        case AbstractTypeDeclaration inner -> addType(name + ".", inner);
        case MethodDeclaration method -> {
          boolean isCompact = method.isCompactConstructor() && type instanceof RecordDeclaration;
          List<?> parameters =
              isCompact ? ((RecordDeclaration) type).recordComponents() : method.parameters();
          addMember(name, method.getName(), parameters.stream().map(Declarations::typeOf).toList());
        }
        case AnnotationTypeMemberDeclaration own -> addMember(name, own.getName(), List.of());
        case FieldDeclaration field -> {
          for (Object fragment : field.fragments()) {
            addMember(name, ((VariableDeclaration) fragment).getName(), null);
          }
        }
        case EnumConstantDeclaration constant -> addMember(name, constant.getName(), null);
        case VariableDeclaration component -> addMember(name, component.getName(), null);
        default -> {}
      }
    }
  }

  private void addMember(String type, SimpleName name, List<String> parameters) {
    add(name, new Entities.Key(type, name.getIdentifier(), parameters));
  }

  private void add(SimpleName name, Entities.Key key) {
    if (text.spells(name) && !Text.isGenerated(name.getParent())) {
      all.add(new Declaration(key, text.at(name.getStartPosition())));
    }
  }

  private static String typeOf(Object declaration) {
    SingleVariableDeclaration parameter = (SingleVariableDeclaration) declaration;
    int dimensions = parameter.getExtraDimensions() + (parameter.isVarargs() ? 1 : 0);
    return erased(parameter.getType(), 0) + "[]".repeat(dimensions);
  }

  /** `depth` ends a cycle of bounds. */
  private static String erased(Type type, int depth) {
    return switch (type) {
      case PrimitiveType primitive -> primitive.getPrimitiveTypeCode().toString();
      case ArrayType array ->
          erased(array.getElementType(), depth) + "[]".repeat(array.getDimensions());
      case ParameterizedType generic -> erased(generic.getType(), depth);
      case QualifiedType inner -> inner.getName().getIdentifier();
      case NameQualifiedType inner -> inner.getQualifier() + "." + inner.getName();
      case SimpleType simple -> {
        String name = simple.getName().getFullyQualifiedName();
        TypeParameter variable = depth < 16 ? variableNamed(name, simple) : null;
        if (variable == null) {
          yield name;
        }
        List<?> bounds = variable.typeBounds();
        yield bounds.isEmpty() ? "Object" : erased((Type) bounds.get(0), depth + 1);
      }
      default -> type.toString();
    };
  }

  private static TypeParameter variableNamed(String name, ASTNode from) {
    for (ASTNode node = from; node != null; node = node.getParent()) {
      List<?> variables =
          switch (node) {
            case MethodDeclaration method -> method.typeParameters();
            case TypeDeclaration type -> type.typeParameters();
            case RecordDeclaration type -> type.typeParameters();
            default -> List.of();
          };
      for (Object variable : variables) {
        if (((TypeParameter) variable).getName().getIdentifier().equals(name)) {
          return (TypeParameter) variable;
        }
      }
    }
    return null;
  }
}

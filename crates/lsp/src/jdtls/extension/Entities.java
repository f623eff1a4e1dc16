package idegate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.dom.*;

/** The things that one file names, each described once. */
final class Entities {
  /** A source in the workspace, or a library and the handle of a class in it. */
  record Origin(String path, String classFile) {}

  /** How to find it among the {@link Declarations} of its origin. */
  record Key(String type, String member, List<String> parameters) {}

  static final class Entity {
    String id;
    String name;
    String qualifiedName;
    String kind;
    boolean isLocal;
    Origin origin;
    Key key;

    /** Set if this file declares it. */
    Text.Position position;

    /** A type's direct supertypes, or the methods that a method directly overrides. */
    List<Integer> bases = new ArrayList<>();
  }

  private static final List<String> IMPLICIT_BASES =
      List.of("java.lang.Object", "java.lang.Enum", "java.lang.Record");

  final List<Entity> all = new ArrayList<>();
  private final Map<IBinding, Integer> indices = new HashMap<>();
  private final Map<ITypeBinding, Origin> origins = new HashMap<>();

  int indexOf(IBinding used) {
    IBinding binding = declarationOf(used);
    Integer known = indices.get(binding);
    if (known != null) {
      return known;
    }
    int index = all.size();
    Entity entity = new Entity();
    all.add(entity);
    indices.put(binding, index);
    entity.name = binding.getName();
    switch (binding) {
      case ITypeBinding type when !type.isTypeVariable() -> describe(type, entity);
      case IMethodBinding method -> describe(method, entity);
      case IVariableBinding field when field.getDeclaringClass() != null -> describe(field, entity);
      default -> {
        entity.isLocal = !(binding instanceof IPackageBinding);
        entity.id = binding.getKey();
        entity.qualifiedName = entity.name;
        entity.kind = entity.isLocal ? "variable" : "namespace";
      }
    }
    return index;
  }

  /** Labels have no bindings. */
  int addLabel(String name, Text.Position position) {
    Entity entity = new Entity();
    entity.position = position;
    entity.id = "label " + all.size();
    entity.name = entity.qualifiedName = name;
    entity.kind = "other";
    entity.isLocal = true;
    all.add(entity);
    return all.size() - 1;
  }

  /** A record's component, its field and its implicit accessor are one thing. */
  private static IBinding declarationOf(IBinding binding) {
    return switch (binding) {
      case ITypeBinding type -> type.getTypeDeclaration();
      case IVariableBinding variable when isOfCompactConstructor(variable) ->
          field(variable.getDeclaringMethod().getDeclaringClass(), variable.getName(), variable);
      case IVariableBinding variable -> variable.getVariableDeclaration();
      case IMethodBinding method when isImplicitAccessor(method) ->
          field(method.getDeclaringClass(), method.getName(), method.getMethodDeclaration());
      case IMethodBinding method -> method.getMethodDeclaration();
      default -> binding;
    };
  }

  private static boolean isOfCompactConstructor(IVariableBinding variable) {
    IMethodBinding method = variable.isParameter() ? variable.getDeclaringMethod() : null;
    return method != null && method.isCompactConstructor();
  }

  private static boolean isImplicitAccessor(IMethodBinding method) {
    return method.getParameterTypes().length == 0
        && method.getMethodDeclaration().isSyntheticRecordMethod();
  }

  static IBinding field(ITypeBinding type, String name, IBinding otherwise) {
    Stream<IBinding> fields = Arrays.stream(type.getTypeDeclaration().getDeclaredFields());
    return fields.filter(field -> field.getName().equals(name)).findAny().orElse(otherwise);
  }

  private void describe(ITypeBinding type, Entity entity) {
    entity.name = type.isAnonymous() ? "(anonymous)" : type.getName();
    entity.qualifiedName = qualifiedName(type);
    entity.kind = type.isEnum() ? "enum" : type.isInterface() ? "interface" : "class";
    place(entity, type, null, null);
    for (ITypeBinding base : supertypes(type)) {
      if (!IMPLICIT_BASES.contains(base.getBinaryName())) {
        entity.bases.add(indexOf(base));
      }
    }
  }

  private void describe(IMethodBinding method, Entity entity) {
    ITypeBinding type = method.getDeclaringClass();
    entity.qualifiedName = qualifiedName(type) + "." + entity.name;
    entity.kind = method.isConstructor() ? "constructor" : "method";
    Stream<ITypeBinding> parameters = Arrays.stream(method.getParameterTypes());
    List<String> erased = parameters.map(own -> own.getErasure().getQualifiedName()).toList();
    place(entity, type, entity.name, erased);
  }

  private void describe(IVariableBinding field, Entity entity) {
    entity.qualifiedName = qualifiedName(field.getDeclaringClass()) + "." + entity.name;
    entity.kind = field.isEnumConstant() ? "enumitem" : "field";
    place(entity, field.getDeclaringClass(), entity.name, null);
  }

  private void place(Entity entity, ITypeBinding type, String member, List<String> parameters) {
    ITypeBinding declared = type.getTypeDeclaration();
    ITypeBinding top = declared;
    String nested = top.getName();
    boolean isLocal = top.isLocal();
    while (top.getDeclaringClass() != null) {
      top = top.getDeclaringClass().getTypeDeclaration();
      nested = top.getName() + "." + nested;
      isLocal |= top.isLocal();
    }
    entity.origin = origins.computeIfAbsent(top, Entities::originOf);
    entity.key = isLocal ? null : new Key(nested, member, parameters);
    String owner = isLocal ? declared.getKey() : qualifiedName(declared);
    entity.id =
        owner + (member == null ? "" : "#" + member) + (parameters == null ? "" : parameters);
  }

  private static Origin originOf(ITypeBinding top) {
    if (!(top.getJavaElement() instanceof IType type)) {
      return null;
    }
    IJavaElement root = type.getAncestor(IJavaElement.PACKAGE_FRAGMENT_ROOT);
    if (type.isBinary()) {
      return new Origin(root.getPath().toOSString(), type.getClassFile().getHandleIdentifier());
    }
    return new Origin(type.getCompilationUnit().getPath().toPortableString(), null);
  }

  private static String qualifiedName(ITypeBinding used) {
    ITypeBinding type = used.getTypeDeclaration();
    if (type.getDeclaringClass() == null) {
      return type.getQualifiedName();
    }
    String name = type.isAnonymous() ? "(anonymous)" : type.getName();
    return qualifiedName(type.getDeclaringClass()) + "." + name;
  }

  private static List<ITypeBinding> supertypes(ITypeBinding type) {
    Stream<ITypeBinding> superclass = Stream.ofNullable(type.getSuperclass());
    return Stream.concat(superclass, Arrays.stream(type.getInterfaces())).toList();
  }

  /** With what they override, and with those that Lombok or the compiler adds. */
  void addMethods(ITypeBinding type) {
    for (IMethodBinding method : type.getDeclaredMethods()) {
      if (!method.isConstructor()) {
        addOverridden(method, indexOf(method), type);
      }
      Entity entity = all.get(indexOf(method));
      if (entity.key == null && entity.position == null) {
        // A local class's member has no key to find it by, and may never be written.
        entity.position = all.get(indexOf(type)).position;
      }
    }
  }

  /** Finds the nearest overridden method on each path upward. */
  private void addOverridden(IMethodBinding method, int index, ITypeBinding type) {
    for (ITypeBinding base : supertypes(type)) {
      var overridden =
          Arrays.stream(base.getDeclaredMethods())
              .filter(other -> other.getName().equals(method.getName()) && method.overrides(other))
              .findAny();
      if (overridden.isEmpty()) {
        addOverridden(method, index, base);
      } else if (!all.get(index).bases.contains(indexOf(overridden.get()))) {
        all.get(index).bases.add(indexOf(overridden.get()));
      }
    }
  }
}

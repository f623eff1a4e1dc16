package idegate;

import idegate.Text.Position;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.dom.*;

/** Lists what each name in a resolved tree stands for, and the declarations with their extents. */
final class Names extends ASTVisitor {
  /**
   * `entity` is null for a call that doesn't resolve, and `length` is 0 where nothing is written.
   */
  record Name(Position position, int length, Integer entity, String role) {}

  record Region(
      String qualifiedName, String kind, Position position, Position start, Position end) {}

  /** After these the compiler still offers its closest match, which is a guess. */
  private static final Set<Integer> GUESSES =
      Set.of(
          IProblem.UndefinedMethod,
          IProblem.AmbiguousMethod,
          IProblem.ParameterMismatch,
          IProblem.MissingTypeInMethod,
          IProblem.UndefinedConstructor,
          IProblem.AmbiguousConstructor,
          IProblem.MissingTypeInConstructor,
          IProblem.AmbiguousField,
          IProblem.AmbiguousType,
          IProblem.DanglingReference);

  final Entities entities = new Entities();
  final List<Name> names = new ArrayList<>();
  final List<Region> regions = new ArrayList<>();
  private final Map<String, Integer> labels = new HashMap<>();
  private final Text text;
  private final List<IProblem> guesses;

  Names(Text text, List<IProblem> errors) {
    this.text = text;
    guesses = errors.stream().filter(error -> GUESSES.contains(error.getID())).toList();
  }

  @Override
  public boolean preVisit2(ASTNode node) {
    return !(node instanceof BodyDeclaration && Text.isGenerated(node));
  }

  @Override
  public boolean visit(SimpleName name) {
    if (!text.spells(name) || name.isVar()) {
      return false;
    }
    int start = name.getStartPosition();
    boolean isName = name.getLocationInParent().getId().equals("name");
    switch (name.getParent()) {
      case MethodInvocation call when isName ->
          call(name, call.resolveMethodBinding(), call.arguments());
      case SuperMethodInvocation call when isName ->
          call(name, call.resolveMethodBinding(), call.arguments());
      case MethodReference reference when isName -> {
        IMethodBinding method = isGuess(reference) ? null : reference.resolveMethodBinding();
        add(start, name.getLength(), method, "call");
      }
      case LabeledStatement statement -> label(name, true);
      case BreakStatement statement when statement.getLabel() == name -> label(name, false);
      case ContinueStatement statement -> label(name, false);
      case QualifiedName whole when isName && isStaticImport(whole) -> importMembers(whole);
      default -> {
        IBinding binding = isGuess(name) ? null : name.resolveBinding();
        boolean declares =
            name.isDeclaration() || isName && name.getParent() instanceof BodyDeclaration;
        if (binding != null && declares) {
          declare(name, binding);
        } else if (binding != null) {
          add(start, name.getLength(), binding, "use");
        }
      }
    }
    return false;
  }

  private void declare(SimpleName name, IBinding named) {
    ASTNode declaration = name.getParent();
    IBinding binding = declaration instanceof MethodDeclaration own ? own.resolveBinding() : named;
    if (declaration.getParent() instanceof RecordDeclaration record
        && declaration instanceof VariableDeclaration
        && record.resolveBinding() != null) {
      binding = Entities.field(record.resolveBinding(), name.getIdentifier(), named);
    }
    if (binding == null) {
      return;
    }
    add(name.getStartPosition(), name.getLength(), binding, "declaration");
    if (declaration instanceof AbstractTypeDeclaration && binding instanceof ITypeBinding type) {
      entities.addMethods(type);
    }
    if (declaration instanceof BodyDeclaration
        || declaration.getParent() instanceof FieldDeclaration) {
      Entities.Entity entity = entities.all.get(entities.indexOf(binding));
      region(entity.qualifiedName, entity.kind, name, declaration);
    }
  }

  @Override
  public boolean visit(AnonymousClassDeclaration body) {
    if (body.resolveBinding() != null) {
      add(text.find("{", body.getStartPosition()), 1, body.resolveBinding(), "declaration");
      entities.addMethods(body.resolveBinding());
    }
    return true;
  }

  @Override
  public boolean visit(Initializer block) {
    if (block.getParent() instanceof AbstractTypeDeclaration type
        && type.resolveBinding() != null) {
      String owner = entities.all.get(entities.indexOf(type.resolveBinding())).qualifiedName;
      region(owner + ".(initializer)", "field", block.getBody(), block);
    }
    return true;
  }

  @Override
  public boolean visit(ClassInstanceCreation creation) {
    SimpleName name = nameOf(creation.getType());
    if (name != null && text.spells(name)) {
      IMethodBinding constructor = isGuess(creation) ? null : creation.resolveConstructorBinding();
      call(name, written(constructor), creation.arguments());
    }
    return true;
  }

  @Override
  public boolean visit(CreationReference reference) {
    SimpleName name = nameOf(reference.getType());
    if (name != null && text.spells(name)) {
      IMethodBinding constructor = isGuess(reference) ? null : reference.resolveMethodBinding();
      add(name.getStartPosition(), name.getLength(), constructor, "call");
    }
    return true;
  }

  @Override
  public boolean visit(EnumConstantDeclaration constant) {
    IMethodBinding constructor = written(constant.resolveConstructorBinding());
    if (constructor != null) {
      add(constant.getName().getStartPosition(), 0, constructor, "call");
    }
    return true;
  }

  @Override
  public boolean visit(ConstructorInvocation call) {
    return delegation("this", call, call.resolveConstructorBinding());
  }

  @Override
  public boolean visit(SuperConstructorInvocation call) {
    return delegation("super", call, call.resolveConstructorBinding());
  }

  /** A constructor that calls no other calls its superclass's that has no parameters. */
  @Override
  public boolean visit(MethodDeclaration method) {
    IMethodBinding binding = method.resolveBinding();
    if (binding != null && method.isConstructor() && method.getBody() != null) {
      List<?> statements = method.getBody().statements();
      boolean delegates =
          statements.stream()
              .anyMatch(
                  own ->
                      own instanceof ConstructorInvocation
                          || own instanceof SuperConstructorInvocation);
      ITypeBinding base = binding.getDeclaringClass().getSuperclass();
      if (!delegates && base != null && base.getSuperclass() != null) {
        constructorOf(base, new ITypeBinding[0])
            .filter(own -> !own.isDefaultConstructor())
            .ifPresent(own -> add(method.getBody().getStartPosition(), 0, own, "call"));
      }
    }
    return true;
  }

  private boolean delegation(String keyword, ASTNode call, IMethodBinding constructor) {
    int start = text.find(keyword, call.getStartPosition());
    add(start, keyword.length(), isGuess(call) ? null : constructor, "call");
    return true;
  }

  /** An anonymous class's constructor only passes its arguments on. */
  private static IMethodBinding written(IMethodBinding constructor) {
    if (constructor == null || !constructor.getDeclaringClass().isAnonymous()) {
      return constructor;
    }
    ITypeBinding base = constructor.getDeclaringClass().getSuperclass();
    boolean isOfInterface = base == null || base.getSuperclass() == null;
    return isOfInterface
        ? constructor
        : constructorOf(base, constructor.getParameterTypes()).orElse(null);
  }

  private static Optional<IMethodBinding> constructorOf(
      ITypeBinding type, ITypeBinding[] parameters) {
    return Arrays.stream(type.getDeclaredMethods())
        .filter(own -> own.isConstructor() && Arrays.equals(own.getParameterTypes(), parameters))
        .findAny();
  }

  private static SimpleName nameOf(Type type) {
    return switch (type) {
      case ParameterizedType generic -> nameOf(generic.getType());
      case SimpleType simple when simple.getName() instanceof QualifiedName name -> name.getName();
      case SimpleType simple -> (SimpleName) simple.getName();
      case QualifiedType qualified -> qualified.getName();
      case NameQualifiedType qualified -> qualified.getName();
      default -> null;
    };
  }

  /** With an argument of unknown type, the compiler takes any overload and reports nothing. */
  private void call(SimpleName name, IMethodBinding method, List<?> arguments) {
    boolean isOpen =
        arguments.stream().anyMatch(own -> ((Expression) own).resolveTypeBinding() == null);
    boolean isGuess = isGuess(name) || isOpen && method != null && isOverloaded(method);
    add(name.getStartPosition(), name.getLength(), isGuess ? null : method, "call");
  }

  private static boolean isOverloaded(IMethodBinding method) {
    int namesakes = 0;
    for (ITypeBinding type = method.getDeclaringClass();
        type != null;
        type = type.getSuperclass()) {
      for (IMethodBinding other : type.getDeclaredMethods()) {
        namesakes += other.getName().equals(method.getName()) ? 1 : 0;
      }
    }
    return namesakes > 1;
  }

  private static boolean isStaticImport(QualifiedName name) {
    return name.getParent() instanceof ImportDeclaration own && own.isStatic() && !own.isOnDemand();
  }

  /** It imports every overload, of which the compiler gives one. */
  private void importMembers(QualifiedName imported) {
    SimpleName name = imported.getName();
    IBinding binding = name.resolveBinding();
    if (binding instanceof IMethodBinding method) {
      Arrays.stream(method.getDeclaringClass().getDeclaredMethods())
          .filter(
              own ->
                  own.getName().equals(method.getName()) && Modifier.isStatic(own.getModifiers()))
          .forEach(own -> add(name.getStartPosition(), name.getLength(), own, "use"));
    } else if (binding != null) {
      add(name.getStartPosition(), name.getLength(), binding, "use");
    }
  }

  private void label(SimpleName name, boolean declares) {
    Position position = text.at(name.getStartPosition());
    if (declares) {
      labels.put(name.getIdentifier(), entities.addLabel(name.getIdentifier(), position));
    }
    Integer label = labels.get(name.getIdentifier());
    names.add(new Name(position, name.getLength(), label, declares ? "declaration" : "use"));
  }

  private boolean isGuess(ASTNode node) {
    int start = node.getStartPosition();
    int end = start + node.getLength();
    return guesses.stream()
        .anyMatch(own -> own.getSourceStart() == start || own.getSourceEnd() + 1 == end);
  }

  private void add(int offset, int length, IBinding binding, String role) {
    // A constructor that nobody wrote is no thing of its own.
    if (binding instanceof IMethodBinding method && method.isConstructor()) {
      if (method.isDefaultConstructor() || method.getDeclaringClass().isAnonymous()) {
        return;
      }
    }
    Integer entity = binding == null ? null : entities.indexOf(binding);
    if (role.equals("declaration")) {
      entities.all.get(entity).position = text.at(offset);
    }
    names.add(new Name(text.at(offset), length, entity, role));
  }

  private void region(String name, String kind, ASTNode at, ASTNode whole) {
    Position start = text.at(whole.getStartPosition());
    Position end = text.at(whole.getStartPosition() + whole.getLength());
    regions.add(new Region(name, kind, text.at(at.getStartPosition()), start, end));
  }
}

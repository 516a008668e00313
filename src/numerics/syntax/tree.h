/* The syntax tree of a formula or of pasted code. It records what was written; expr/lower decides what that means. */
#ifndef ACTPREC_NUMERICS_SYNTAX_TREE_H
#define ACTPREC_NUMERICS_SYNTAX_TREE_H

#include "numerics/syntax/token.h"

enum { FORMULA_MAX_BYTES = 64 * 1024, FORMULA_MAX_DEPTH = 200 };

enum dialect {
    DIALECT_FORMULA, /* a formula, or loose statements of either language */
    DIALECT_PYTHON,  /* whole definitions, Triton's too */
    DIALECT_C,       /* whole functions of C, C++ or CUDA */
};

/* Beside each kind: its token; its children. */
enum syntax_kind {
    SYNTAX_NUMBER,
    SYNTAX_STRING,
    SYNTAX_NAME,
    SYNTAX_TUPLE,  /* its start; the items */
    SYNTAX_UNARY,  /* the operator; the operand */
    SYNTAX_CAST,   /* the type; the operand */
    SYNTAX_CHOICE, /* "?" or "if"; the three operands as written */
    /* A first operand and the links that apply to it in turn. So a+b+c+... is one wide node and no deep tree. */
    SYNTAX_CHAIN,
    SYNTAX_OPERATOR,  /* a link: the operator; the right operand */
    SYNTAX_MEMBER,    /* a link: the name after "." or "::" */
    SYNTAX_CALL,      /* a link: "("; the arguments */
    SYNTAX_SUBSCRIPT, /* a link: "[", whose content is not parsed */
    SYNTAX_TYPES,     /* a link: the "<" of a template's arguments, which are every other token after it */
    SYNTAX_KEYWORD,   /* an argument: its name; its value */

    SYNTAX_BLOCK,      /* "{" if it is a scope of C; the statements */
    SYNTAX_EXPRESSION, /* its start; the expression */
    SYNTAX_ASSIGN,     /* "=", "+=" or the like; the target and the value */
    SYNTAX_DECLARE,    /* the name; perhaps a value */
    SYNTAX_RETURN,     /* "return"; perhaps a value */
    SYNTAX_IF,         /* "if"; the condition, a statement, and perhaps another */
    SYNTAX_IMPORT,     /* the name that it binds, or "*"; the names of its path */
    SYNTAX_FUNCTION,   /* the name, or "lambda"; the parameters, then the body */
    SYNTAX_PARAMETER,  /* the name; perhaps a default */
    SYNTAX_CLASS,      /* the name; the body */
    /* A statement of Python that is not understood, which matters only if it would run: its start; perhaps a body. */
    SYNTAX_UNREAD,
};

struct syntax {
    enum syntax_kind kind;
    const struct token *token;
    struct syntax **children;
    size_t count;
    const struct token *first, *end; /* a statement's tokens, decorators included */
    const struct token *type;        /* of a declaration, parameter or function of C */
    char *refusal;                   /* why it is unread */
    bool bracketed;
    bool keyword_only; /* a parameter */
    bool is_static;    /* a declaration */
};

struct tree {
    const char *source;
    struct tokens tokens;
    enum dialect dialect;
    bool looks_like_c; /* a formula may too, if it has 1.0f, a type's name or "::" */
    struct syntax *root;
    struct syntax **nodes; /* all of them, for freeing */
    size_t node_count;
};

/* Finds the dialect and parses. `known` lists the names that mean something without being bound, with spaces between.
 * The source must outlive the tree. Free the tree on failure too. */
bool tree_parse(const char *source, const char *known, struct tree *tree, struct error *error);
/* The same for a Python file. */
bool tree_parse_python(const char *source, struct tree *tree, struct error *error);
void tree_free(struct tree *tree);

static inline const struct syntax *last_child(const struct syntax *node)
{
    return node->children[node->count - 1];
}

#endif

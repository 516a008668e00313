/* What the files of the recursive descent share. Each opens with its part of the grammar. A rule returns NULL when it
 * has set the error. */
#ifndef ACTPREC_NUMERICS_SYNTAX_PARSER_H
#define ACTPREC_NUMERICS_SYNTAX_PARSER_H

#include "numerics/syntax/tree.h"

struct parser {
    struct tree *tree;
    const struct token *token;
    int depth, brackets;
    bool half_is_variable; /* and so no type */
    bool fatal;            /* the error spoils more than one statement */
    struct error *error;
};

typedef struct syntax *grammar_rule(struct parser *parser);

struct syntax *syntax_new(struct parser *parser, enum syntax_kind kind, const struct token *token);
/* Returns the parent; or NULL if either is, so that failures pass up through it. */
struct syntax *syntax_adopt(struct syntax *parent, struct syntax *child);

bool parser_in(const struct parser *parser, enum dialect dialect);
/* Returns the current token and moves on, though never past the end. */
const struct token *parser_take(struct parser *parser);
bool parser_accept(struct parser *parser, const char *text);
/* Takes the token, or sets the error. */
bool parser_expect(struct parser *parser, const char *text);
/* Moves on to the next of the words that is outside brackets, or to the end of the line. */
void parser_skip_to(struct parser *parser, const char *words);
struct syntax *parser_unexpected(struct parser *parser, const char *wanted);
#define parser_refuse(parser, token, ...)                                                                              \
    (fail_at((parser)->error, (parser)->tree->source, (token)->offset, __VA_ARGS__), (struct syntax *)NULL)
/* Applies the rule one level deeper, within the limit on nesting. */
struct syntax *parser_nested(struct parser *parser, grammar_rule *rule);

/* expression.c */
grammar_rule parse_expression, parse_expression_list;
bool is_reserved_word(const struct token *token);
/* statement.c */
grammar_rule parse_program, parse_statement, parse_braces;
/* The statements that belong to the Python header that started with this token, from its ":". */
struct syntax *parse_suite(struct parser *parser, const struct token *header);
/* python.c */
grammar_rule parse_definition, parse_lambda, parse_import;
/* c.c */
grammar_rule parse_declaration, parse_c_function;
bool is_c_type(const struct token *token);
bool at_declaration(const struct parser *parser);
bool at_cast(const struct parser *parser);
/* The name of the function whose definition starts at this token, or NULL. */
const struct token *c_function_name(const struct token *start);
/* Returns the word that names the type, or NULL. */
const struct token *parse_type(struct parser *parser);

#endif

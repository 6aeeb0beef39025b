package conform

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/pager/pager/internal/sandbox/fakehub"
)

// schemaVariable names the file schema.graphql from the npm package @octokit/graphql-schema.
const schemaVariable = "PAGER_TEST_GRAPHQL_SCHEMA"

// loadSchema returns GitHub's GraphQL schema, or nil if none was named.
var loadSchema = sync.OnceValues(func() (*ast.Schema, error) {
	path := os.Getenv(schemaVariable)
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", schemaVariable, err)
	}
	document, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: path, Input: string(text)})
	if err != nil {
		return nil, err
	}
	// GitHub deprecates some fields in a way that the newest GraphQL standard forbids.
	for _, definition := range document.Definitions {
		for _, field := range definition.Fields {
			field.Directives = nil
		}
	}
	return validator.ValidateSchemaDocument(document)
})

// parseOperation returns a GraphQL operation, or the ways in which it does not fit the schema.
func parseOperation(schema *ast.Schema, text string) (*ast.OperationDefinition, error) {
	document, violations := gqlparser.LoadQueryWithRules(schema, text, nil)
	if len(violations) > 0 {
		return nil, violations
	}
	if len(document.Operations) != 1 {
		return nil, fmt.Errorf("it has %d operations", len(document.Operations))
	}
	return document.Operations[0], nil
}

// checkGraphQLCalls checks the GraphQL calls among calls, with their variables.
func checkGraphQLCalls(calls []fakehub.Call) error {
	checked := map[string]bool{}
	for _, call := range calls {
		if call.Path != "/graphql" || checked[call.Body] {
			continue
		}
		checked[call.Body] = true
		schema, err := loadSchema()
		if schema == nil {
			return err
		}
		if err := checkGraphQLBody(schema, call.Body); err != nil {
			return fmt.Errorf("%s: %w", call.Body, err)
		}
	}
	return nil
}

func checkGraphQLBody(schema *ast.Schema, body string) error {
	var request struct {
		Query     string
		Variables map[string]any
	}
	if err := json.Unmarshal([]byte(body), &request); err != nil {
		return err
	}
	operation, err := parseOperation(schema, request.Query)
	if err != nil {
		return err
	}
	_, err = validator.VariableValues(schema, operation, request.Variables)
	return err
}

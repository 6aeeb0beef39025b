package fakehub

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// A GraphQL value is a scalar, an object with a __typename, a list of those, or
// a resolver, which makes one from a field's arguments.
type resolver func(args object) (any, error)

// A nonNull is the resolver of a field that cannot be null. If it fails, the whole object is null.
type nonNull resolver

var errNullObject = errors.New("a field that cannot be null has failed")

// graphError is an entry of "errors", which GraphQL sends with status 200.
type graphError struct {
	Type    string `json:"type,omitempty"`
	Message string `json:"message"`
	Path    []any  `json:"path,omitempty"` // of the field that failed
}

func (e *graphError) Error() string { return e.Message }

type graphRequest struct {
	Query     string
	Variables object
}

func postGraphQL(c *call) reply {
	return decodeBody(c, func(in graphRequest) reply {
		kind, fields, err := parseOperation(in.Query, in.Variables)
		var run execution
		var data any
		if err == nil && c.givesUpOn(fields) {
			return c.timeOut()
		}
		if err == nil {
			c.points = points(fields)
			data, err = run.resolve(ifElse(kind == "query", c.queryRoot(), c.mutationRoot()), fields, nil)
		}
		switch {
		case err != nil:
			return ok(object{"data": nil, "errors": []error{err}})
		case len(run.errors) > 0:
			return ok(object{"data": data, "errors": run.errors})
		}
		return ok(object{"data": data})
	})
}

// An execution answers one operation. A field whose resolver fails is null, and
// the others are answered all the same. Its methods return an error only for an
// operation that does not fit the schema.
type execution struct{ errors []graphError }

// resolve returns the selected fields of a value.
func (e *execution) resolve(value any, fields []selection, path []any) (any, error) {
	switch v := value.(type) {
	case object:
		if v == nil {
			return nil, nil
		}
		if len(fields) == 0 {
			return nil, &graphError{Message: fmt.Sprintf("Field of type '%s' must have selections", v["__typename"])}
		}
		out := object{}
		err := e.resolveInto(out, v, fields, path)
		if errors.Is(err, errNullObject) {
			return nil, nil
		}
		return out, err
	case *graphError: // in a list
		e.errors = append(e.errors, graphError{Type: v.Type, Message: v.Message, Path: path})
		return nil, nil
	case []object:
		return e.resolve(mapSlice(v, func(item object) any { return item }), fields, path)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			var err error
			list[i], err = e.resolve(item, fields, append(slices.Clip(path), i))
			if err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return value, nil
}

func (e *execution) resolveInto(out, from object, fields []selection, path []any) (err error) {
	for _, s := range fields {
		switch s.on {
		case "":
			out[s.alias], err = e.resolveField(from, s, append(slices.Clip(path), s.alias))
		case from["__typename"]:
			err = e.resolveInto(out, from, s.children, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) resolveField(from object, s selection, path []any) (value any, err error) {
	value, exists := from[s.name]
	if !exists {
		return nil, &graphError{Message: fmt.Sprintf("Field '%s' doesn't exist on type '%s'", s.name, from["__typename"])}
	}
	required, isRequired := value.(nonNull)
	if isRequired {
		value = resolver(required)
	}
	if compute, lazy := value.(resolver); lazy {
		value, err = compute(s.args)
	}
	if failure, ok := errors.AsType[*graphError](err); ok {
		e.errors = append(e.errors, graphError{Type: failure.Type, Message: failure.Message, Path: path})
		return nil, ifElse(isRequired, errNullObject, nil)
	}
	if err != nil {
		return nil, err
	}
	return e.resolve(value, s.children, path)
}

// connection pages a list by first and after, or by last and before. Its
// cursors are positions in the list.
func connection[T any](items []T, args object, render func(T) object) (any, error) {
	start, end := 0, len(items)
	if after, err := strconv.Atoi(toString(args["after"])); err == nil {
		start = min(max(after+1, 0), end)
	}
	if before, err := strconv.Atoi(toString(args["before"])); err == nil {
		end = max(min(before, end), start)
	}
	first, hasFirst := args["first"].(float64)
	last, hasLast := args["last"].(float64)
	if first > 100 || last > 100 || first < 0 || last < 0 {
		return nil, &graphError{Type: "EXCESSIVE_PAGINATION", Message: "A connection gives 0 to 100 records at a time."}
	}
	if hasFirst {
		end = min(end, start+int(first))
	}
	if hasLast {
		start = max(start, end-int(last))
	}
	nodes := func(object) (any, error) {
		if hasFirst == hasLast {
			return nil, &graphError{
				Type:    "MISSING_PAGINATION_BOUNDARIES",
				Message: "You must provide a `first` or `last` value to properly paginate.",
			}
		}
		return mapSlice(items[start:end], render), nil
	}
	return object{"__typename": "Connection", "totalCount": len(items), "nodes": resolver(nodes), "pageInfo": object{
		"__typename": "PageInfo", "hasPreviousPage": start > 0, "hasNextPage": end < len(items),
		"startCursor": toString(start), "endCursor": toString(end - 1),
	}}, nil
}

// ordered applies an orderBy argument; without one the last updated is first.
func ordered[T recorded](items []T, args object) []T {
	order, _ := args["orderBy"].(map[string]any)
	return sortedBy(items, ifElse(order["field"] == "CREATED_AT", "created", "updated"), order["direction"] == "ASC")
}

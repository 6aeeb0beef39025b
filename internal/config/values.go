package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pager/pager/item"
)

// Every parser in this package gets text that is trimmed and not empty. Its error
// says what is wanted, and quotes the text whole or not at all: see [setting.redact].

func parseText(s string) (string, error) { return s, nil }

func parseBool(s string) (bool, error) {
	switch strings.ToLower(s) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is not true or false", s)
}

// parseOptionalBool reads a rule's condition, for which nil means either value.
func parseOptionalBool(s string) (*bool, error) {
	b, err := parseBool(s)
	return &b, err
}

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(s string) (T, error) {
		if v := T(strings.ToLower(s)); slices.Contains(choices, v) {
			return v, nil
		}
		names := make([]string, len(choices))
		for i, c := range choices {
			names[i] = string(c)
		}
		return "", fmt.Errorf("%q is not one of %s", s, strings.Join(names, ", "))
	}
}

// parseSeverity takes a severity, or a glob that matches one.
func parseSeverity(s string) (string, error) {
	if strings.EqualFold(s, "moderate") { // what GitHub's pages call medium
		return "medium", nil
	}
	if strings.Contains(s, "*") && item.Matches([]string{s}, item.Severities()...) {
		return s, nil
	}
	return oneOf(item.Severities()...)(s)
}

// parseInt reads a decimal number, with TOML's underscores, or with the minus
// sign or dash that a word processor makes of a hyphen.
func parseInt(s string) (int64, error) {
	return strconv.ParseInt(strings.NewReplacer("_", "", "−", "-", "–", "-").Replace(s), 10, 64)
}

func atLeast[T int | int64](least T) func(string) (T, error) {
	return func(s string) (T, error) {
		n, err := parseInt(s)
		overflows := int64(T(n)) != n
		if err != nil || overflows || T(n) < least {
			return 0, fmt.Errorf("%q is not a whole number of %d or more", s, least)
		}
		return T(n), nil
	}
}

func parseChat(s string) (int64, error) {
	id, err := parseInt(s)
	if err != nil || id == 0 {
		return 0, fmt.Errorf(`%q is not a chat's numeric id, such as -1001234567890; "pager setup" finds it`, s)
	}
	return id, nil
}

func parseUser(s string) (int64, error) {
	id, err := parseInt(s)
	if err != nil || id <= 0 {
		return 0, fmt.Errorf(`%q is not a Telegram user's numeric id, such as 123456789; "pager setup" finds yours`, s)
	}
	return id, nil
}

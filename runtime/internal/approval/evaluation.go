package approval

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// evaluatesText reports whether bash may treat a variable's value, or text that
// the parser leaves alone, as code at this node. Arithmetic is the usual way:
// with x='a[$(cmd)]', $((x)) runs cmd.
func evaluatesText(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.ArithmExp:
		return !constant(n.X)
	case *syntax.ArithmCmd:
		return !constant(n.X)
	case *syntax.ArrayElem:
		return !constant(n.Index)
	case *syntax.ParamExp:
		return !plainExpansion(n)
	case *syntax.UnaryTest:
		return n.Op == syntax.TsVarSet || n.Op == syntax.TsRefVar
	case *syntax.BinaryTest:
		arithmetic := []syntax.BinTestOperator{syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr}
		return slices.Contains(arithmetic, n.Op) && (!constant(n.X) || !constant(n.Y))
	case *syntax.LetClause, *syntax.CStyleLoop, *syntax.ExtGlob, *syntax.CoprocClause:
		return true
	}
	return false
}

// constant reports whether an arithmetic expression holds nothing but numbers.
func constant(expr syntax.Node) bool {
	if expr == nil {
		return true
	}
	for n := range syntax.Preorder(expr) {
		if w, ok := n.(*syntax.Word); ok && !digits(w.Lit()) && w.Lit() != "@" && !exitStatus(w) {
			return false
		}
	}
	return true
}

func exitStatus(w *syntax.Word) bool {
	if len(w.Parts) != 1 {
		return false
	}
	p, ok := w.Parts[0].(*syntax.ParamExp)
	return ok && p.Short && p.Param.Value == "?"
}

// plainExpansion reports whether p only yields text.
func plainExpansion(p *syntax.ParamExp) bool {
	switch {
	case p.Excl || !constant(p.Index):
		return false
	case p.Slice != nil:
		return constant(p.Slice.Offset) && constant(p.Slice.Length)
	case p.Repl != nil:
		return unquoted(p.Repl.Orig) && unquoted(p.Repl.With)
	case p.Exp != nil:
		acts := []syntax.ParExpOperator{syntax.OtherParamOps, syntax.AssignUnset, syntax.AssignUnsetOrNull}
		return !slices.Contains(acts, p.Exp.Op) && unquoted(p.Exp.Word)
	}
	return true
}

// unquoted reports whether the operand of an expansion is free of single quotes
// and process substitutions, which shells treat differently there.
func unquoted(w *syntax.Word) bool {
	return w == nil || !slices.ContainsFunc(w.Parts, func(part syntax.WordPart) bool {
		lit, isLit := part.(*syntax.Lit)
		_, isQuoted := part.(*syntax.SglQuoted)
		return isQuoted || isLit && strings.ContainsAny(lit.Value, "'(`")
	})
}

// evaluatesArguments reports whether c is a built-in that may run its
// arguments, now or later, in a way that is not followed here.
func evaluatesArguments(c command) bool {
	subscripted := func(w word) bool { return !w.known() || strings.Contains(w.text, "[") }
	args := c[1:]
	switch c[0].text {
	case "alias", "bind", "compgen", "complete", "enable", "fc", "hash", "let", "mapfile", "readarray":
		return len(args) > 0
	case "declare", "typeset", "local", "export", "readonly":
		// An integer, a reference and an array all evaluate what they are given.
		return slices.ContainsFunc(args, func(w word) bool {
			return subscripted(w) || hidesCode(w.text) || strings.HasPrefix(w.text, "-") && strings.ContainsAny(w.text, "inaA")
		})
	case "read", "unset", "getopts":
		return slices.ContainsFunc(args, subscripted)
	case "printf":
		return len(args) > 0 && (!args[0].known() || strings.HasPrefix(args[0].text, "-v"))
	case "wait", "jobs":
		return slices.ContainsFunc(args, func(w word) bool { return strings.HasPrefix(w.text, "-") && strings.ContainsAny(w.text, "px") })
	case "test", "[":
		return slices.ContainsFunc(args, func(w word) bool { return w.text == "-v" || w.known() && hidesCode(w.text) })
	}
	return false
}

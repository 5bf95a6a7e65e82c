package render

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/builtin"
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// plainCall is a template that DISTINCT and FILTER can be added to.
var plainCall = regexp.MustCompile(`^[\w.]+\([^()]*\)$`)

// SupportsCall reports whether d computes an aggregate exactly, given its columns.
func SupportsCall(d Dialect, call tree.GroupCall, zone *datetime.Zone) bool {
	r := newRenderer(d, zone)
	r.open = true
	r.groupCall(call)
	return !r.refused
}

func (r *renderer) template(signature string, args []*tree.Expr, result types.Type) string {
	f := builtin.Lookup(signature)
	if f == nil || f.Volatility != function.Immutable || f.Rows != nil || len(args) > maxArguments {
		return ""
	}
	// Whatever a form says, only counting can do without comparing or reading its argument.
	unordered := func(e *tree.Expr) bool { return !r.dialect.Orders(e.Type) }
	if f.Aggregate != nil && f.Name != "count" && slices.ContainsFunc(args, unordered) {
		return ""
	}
	if form := r.dialect.Form(f); form != nil {
		return form(args, result, r.zone)
	}
	return ""
}

func (r *renderer) call(e *tree.Expr) string {
	return r.dialect.Computed(r.fill(r.template(e.Func, e.Args, e.Type), e.Args), e.Type)
}

func (r *renderer) groupCall(call tree.GroupCall) string {
	template := r.template(call.Func, call.Args, call.Type)
	r.require(call.Over == nil && len(call.Order) == 0 && Storable(call.Type))
	if call.Distinct || call.Filter != nil {
		r.require(plainCall.MatchString(template))
	}
	if call.Distinct {
		r.require(len(call.Args) == 1 && r.dialect.Equates(call.Args[0].Type))
		template = strings.Replace(template, "(", "(DISTINCT ", 1)
	}
	r.floats = 0
	sql := r.fill(template, call.Args)
	if call.Filter != nil {
		sql += " FILTER (WHERE " + r.expr(call.Filter) + ")"
	}
	return r.dialect.Computed(sql, call.Type)
}

// fill puts arguments into a template. It renders only those that the template uses outside its string literals.
func (r *renderer) fill(template string, args []*tree.Expr) string {
	r.require(template != "")
	written := make([]string, len(args))
	var sql strings.Builder
	for quoted := false; template != ""; {
		c, rest := template[0], template[1:]
		template, quoted = rest, quoted != (c == '\'')
		if c == '$' && !quoted {
			template = strings.TrimLeft(rest, "0123456789")
		}
		if len(template) == len(rest) {
			sql.WriteByte(c)
			continue
		}
		n, err := strconv.Atoi(rest[:len(rest)-len(template)])
		if !r.require(err == nil && n >= 1 && n <= len(args)) {
			return ""
		}
		if written[n-1] == "" {
			written[n-1] = r.expr(args[n-1])
		}
		sql.WriteString(written[n-1])
	}
	return sql.String()
}

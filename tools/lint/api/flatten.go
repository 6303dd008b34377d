package main

import (
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/packages"
)

const (
	flatPath = "module"
	// public starts the names that another module can write, since only a capital letter makes a name exported.
	public = "Public·"
)

// flatten copies a module's API into one package, where gen.Workflow is one name. apidiff follows an alias only within
// a package: across two, it refuses every type that has moved, and compares neither its fields nor its methods.
func flatten(module []*packages.Package) *types.Package {
	f := flattener{module[0].Module.Path + "/", types.NewPackage(flatPath, flatPath), map[types.Type]types.Type{}}
	for _, p := range module {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); isPublic(object) {
				f.flat.Scope().Insert(f.object(object))
			}
		}
	}
	return f.flat
}

func isPublic(o types.Object) bool {
	return o.Exported() && o.Pkg().Name() != "main" && !strings.Contains(o.Pkg().Path()+"/", "/internal/")
}

type flattener struct {
	prefix string // of the module's import paths
	flat   *types.Package
	copies map[types.Type]types.Type // of defined types and type parameters, which have an identity
}

func (f flattener) name(o types.Object) string {
	name := strings.TrimPrefix(o.Pkg().Path(), f.prefix) + "." + o.Name()
	if isPublic(o) {
		return public + name
	}
	return name
}

func (f flattener) object(o types.Object) types.Object {
	name, t := f.name(o), f.copy(o.Type())
	switch o := o.(type) {
	case *types.Const:
		return types.NewConst(token.NoPos, f.flat, name, t, o.Val())
	case *types.Func:
		return types.NewFunc(token.NoPos, f.flat, name, t.(*types.Signature))
	case *types.TypeName:
		if !o.IsAlias() {
			return t.(*types.Named).Obj()
		}
		return types.NewTypeName(token.NoPos, f.flat, name, t)
	}
	return types.NewVar(token.NoPos, f.flat, name, t)
}

func (f flattener) copy(t types.Type) types.Type {
	t = types.Unalias(t)
	if known, found := f.copies[t]; found {
		return known
	}
	switch t := t.(type) {
	case *types.Pointer:
		return types.NewPointer(f.copy(t.Elem()))
	case *types.Slice:
		return types.NewSlice(f.copy(t.Elem()))
	case *types.Array:
		return types.NewArray(f.copy(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(f.copy(t.Key()), f.copy(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), f.copy(t.Elem()))
	case *types.Signature:
		return f.signature(t, nil, nil)
	case *types.Struct:
		return f.structure(t)
	case *types.Interface:
		return f.methodSet(t)
	case *types.Named:
		return f.named(t)
	}
	return t
}

func (f flattener) structure(t *types.Struct) types.Type {
	var fields []*types.Var
	for field := range t.Fields() {
		var kept types.Type
		switch { // of a hidden field, a caller sees only whether == works on it
		case field.Exported() || field.Embedded():
			kept = f.copy(field.Type())
		case types.Comparable(field.Type()):
			kept = types.Typ[types.Int]
		default:
			kept = types.NewSlice(types.Typ[types.Int])
		}
		fields = append(fields, types.NewField(token.NoPos, f.flat, field.Name(), kept, field.Embedded()))
	}
	return types.NewStruct(fields, nil)
}

func (f flattener) methodSet(t *types.Interface) types.Type {
	if !t.IsMethodSet() {
		return t
	}
	var methods []*types.Func
	for m := range t.Methods() {
		methods = append(methods, types.NewFunc(token.NoPos, f.flat, m.Name(), f.signature(m.Signature(), nil, nil)))
	}
	return types.NewInterfaceType(methods, nil)
}

func (f flattener) named(t *types.Named) types.Type {
	if t.Origin() != t {
		var arguments []types.Type
		for argument := range t.TypeArgs().Types() {
			arguments = append(arguments, f.copy(argument))
		}
		instance, _ := types.Instantiate(nil, f.copy(t.Origin()), arguments, false) // only validation can fail
		return instance
	}
	if p := t.Obj().Pkg(); p == nil || !strings.HasPrefix(p.Path()+"/", f.prefix) {
		return t
	}
	named := types.NewNamed(types.NewTypeName(token.NoPos, f.flat, f.name(t.Obj()), nil), nil, nil)
	f.copies[t] = named
	named.SetTypeParams(f.typeParams(t.TypeParams()))
	named.SetUnderlying(f.copy(t.Underlying()))
	for m := range t.Methods() {
		params := f.typeParams(m.Signature().RecvTypeParams())
		receiver := types.NewParam(token.NoPos, f.flat, "", f.copy(m.Signature().Recv().Type()))
		named.AddMethod(types.NewFunc(token.NoPos, f.flat, m.Name(), f.signature(m.Signature(), receiver, params)))
	}
	return named
}

func (f flattener) signature(t *types.Signature, receiver *types.Var, ofReceiver []*types.TypeParam) *types.Signature {
	own := f.typeParams(t.TypeParams())
	return types.NewSignatureType(receiver, ofReceiver, own, f.tuple(t.Params()), f.tuple(t.Results()), t.Variadic())
}

func (f flattener) tuple(t *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for v := range t.Variables() {
		variables = append(variables, types.NewParam(token.NoPos, f.flat, "", f.copy(v.Type())))
	}
	return types.NewTuple(variables...)
}

func (f flattener) typeParams(list *types.TypeParamList) (params []*types.TypeParam) {
	for p := range list.TypeParams() {
		param := types.NewTypeParam(types.NewTypeName(token.NoPos, f.flat, p.Obj().Name(), nil), nil)
		f.copies[p], params = param, append(params, param)
	}
	for i, param := range params { // a constraint may name any of them
		param.SetConstraint(f.copy(list.At(i).Constraint()))
	}
	return params
}

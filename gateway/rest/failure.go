package rest

import (
	"encoding/json"
	"errors"
	"net/http"

	"tributary/dialect/pgerr"
)

// statusError is a failure whose status does not follow from its SQLSTATE.
type statusError struct {
	status int
	cause  *pgerr.Error
}

func (e statusError) Error() string { return e.cause.Error() }

// statuses are by SQLSTATE, or else by its class, the first two characters. Any other is the node's own fault.
var statuses = map[pgerr.Code]int{
	"08": http.StatusServiceUnavailable, pgerr.ProtocolViolation: http.StatusBadRequest,
	"0A": http.StatusBadRequest,
	"21": http.StatusBadRequest,
	"22": http.StatusBadRequest,
	"23": http.StatusConflict,
	"25": http.StatusConflict,
	"26": http.StatusNotFound,
	"28": http.StatusUnauthorized,
	"2B": http.StatusConflict,
	"34": http.StatusNotFound,
	"3D": http.StatusNotFound,
	"3F": http.StatusNotFound,
	"40": http.StatusConflict,
	"42": http.StatusBadRequest, pgerr.InsufficientPrivilege: http.StatusForbidden,
	pgerr.UndefinedTable: http.StatusNotFound, pgerr.UndefinedObject: http.StatusNotFound,
	pgerr.DuplicateObject: http.StatusConflict, pgerr.DuplicateTable: http.StatusConflict, pgerr.DuplicateDatabase: http.StatusConflict,
	"53": http.StatusServiceUnavailable, pgerr.DiskFull: http.StatusInsufficientStorage,
	"54": http.StatusBadRequest,
	"55": http.StatusConflict,
	"57": http.StatusServiceUnavailable, pgerr.QueryCanceled: http.StatusGatewayTimeout,
	undefinedFile: http.StatusNotFound,
}

const undefinedFile pgerr.Code = "58P01"

func statusOf(code pgerr.Code) int {
	for _, key := range []pgerr.Code{code, code[:min(2, len(code))]} {
		if status, ok := statuses[key]; ok {
			return status
		}
	}
	return http.StatusInternalServerError
}

func fail(w http.ResponseWriter, err error) {
	failure, ok := errors.AsType[statusError](err)
	if !ok {
		failure.cause = pgerr.From(err)
		failure.status = statusOf(failure.cause.Code)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(failure.status)
	encoder, e := json.NewEncoder(w), failure.cause
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct {
		Status   int        `json:"err_code"`
		Text     string     `json:"err_text"`
		SQLState pgerr.Code `json:"sqlstate"`
		Detail   string     `json:"detail,omitempty"`
		Hint     string     `json:"hint,omitempty"`
		Context  string     `json:"context,omitempty"`
	}{failure.status, e.Message, e.Code, e.Detail, e.Hint, e.Where})
}

func refusePath(w http.ResponseWriter, r *http.Request) {
	fail(w, pgerr.New(pgerr.UndefinedObject, "there is nothing at %q", r.URL.Path).WithHint("Send commands to /."))
}

func refuseMethod(w http.ResponseWriter, r *http.Request, allowed string) {
	w.Header().Set("Allow", allowed)
	fail(w, statusError{http.StatusMethodNotAllowed, badRequest("%s takes %s, and not %s", r.URL.Path, allowed, r.Method)})
}

package remote

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gopcua/opcua/id"
	"github.com/gopcua/opcua/ua"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

const isArray, isMatrix = ua.VariantArrayValues, ua.VariantArrayValues | ua.VariantArrayDimensions

// valueOf is a DataValue that has only a variant.
func valueOf(of ua.TypeID, fields ...any) []byte {
	return encoded(byte(ua.DataValueValue), byte(of), encoded(fields...))
}

var values = []struct {
	encoded []byte
	want    Value
}{
	{valueOf(ua.TypeIDXMLElement, "<a/>"), Value{Text, "<a/>"}},
	{valueOf(ua.TypeIDString, "caf\xe9"), Value{Text, `\x636166e9`}},
	{valueOf(ua.TypeIDQualifiedName, uint16(2), "pump"), Value{Text, "2:pump"}},
	{valueOf(ua.TypeIDStatusCode, uint32(ua.StatusBadTimeout)), Value{Text, "BadTimeout"}},
	{valueOf(ua.TypeIDStatusCode, uint32(0x4fff0000)), Value{Text, "Uncertain0x4FFF0000"}},
	{valueOf(ua.TypeIDExpandedNodeID, []byte{0x80, 5}, "urn:a;b"), Value{Text, "nsu=urn:a%3Bb;i=5"}},
	{valueOf(ua.TypeIDGUID, uint32(1), uint16(2), uint16(3), []byte{0, 4, 0, 0, 0, 0, 0, 5}), Value{Text, "00000001-0002-0003-0004-000000000005"}},
	{valueOf(ua.TypeIDDiagnosticInfo, byte(0x41), int32(1), byte(0x10), "inner"), Value{Text, "inner"}},
	{valueOf(ua.TypeIDDateTime, int64(math.MaxInt64)), Value{}},
	{valueOf(ua.TypeIDDataValue, valueOf(ua.TypeIDFloat, float32(0.1))), Value{Float, "0.1"}},
	{valueOf(ua.TypeIDByte|isArray, int32(-1)), Value{}},
	{valueOf(ua.TypeIDByte|isArray, int32(0)), Value{JSON, "[]"}},
	{valueOf(ua.TypeIDVariant|isArray, int32(3), byte(0), byte(ua.TypeIDString), `"],`, byte(ua.TypeIDBoolean|isArray), int32(1), true), Value{JSON, `[null,"\"],",[true]]`}},
	{valueOf(ua.TypeIDByte|isMatrix, int32(8), []byte{1, 2, 3, 4, 5, 6, 7, 80}, []int32{2, 2, 2}), Value{JSON, "[[[1,2],[3,4]],[[5,6],[7,80]]]"}},
	{valueOf(ua.TypeIDString|isMatrix, []string{",", "]"}, []int32{1, 2, 1}), Value{JSON, `[[[","],["]"]]]`}},
	{valueOf(ua.TypeIDByte|isMatrix, int32(3), []byte{1, 2, 3}, []int32{2, 2}), Value{JSON, "[1,2,3]"}},
}

func TestValues(t *testing.T) {
	for _, c := range values {
		var got DataValue
		if err := decode(c.encoded, &got); err != nil || got.Value != c.want {
			t.Errorf("%x gives %v, %v, want %v", c.encoded, got.Value, err, c.want)
		}
		for size := range len(c.encoded) {
			wantError(t, decode(c.encoded[:size], &got), pgerr.ProtocolViolation, "cut short")
		}
	}
}

func TestValuesAreBounded(t *testing.T) {
	const count = largestMessage / (deepest - 2)
	for words, value := range map[string][]byte{
		"cut short":         valueOf(ua.TypeIDDouble|isArray, int32(math.MaxInt32)),
		"unknown type":      valueOf(63),
		"nested too deeply": valueOf(ua.TypeIDVariant, bytes.Repeat([]byte{byte(ua.TypeIDVariant)}, 1000)),
		"too many rows":     valueOf(ua.TypeIDByte|isMatrix, int32(count), make([]byte, count), append([]int32{count}, slices.Repeat([]int32{1}, deepest-1)...)),
	} {
		wantError(t, decode(value, new(DataValue)), pgerr.ProtocolViolation, words)
	}
}

func BenchmarkPicture(b *testing.B) {
	const height, width, colours = 1080, 1920, 3
	picture := valueOf(ua.TypeIDByte|isMatrix, int32(height*width*colours), make([]byte, height*width*colours), []int32{height, width, colours})
	b.ReportAllocs()
	for b.Loop() {
		if err := decode(picture, new(DataValue)); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzOPCUA(f *testing.F) {
	for _, c := range values {
		f.Add(c.encoded)
	}
	f.Add(publication(id.DataChangeNotification_Encoding_DefaultBinary, encoded(int32(1), uint32(1), values[0].encoded)))
	f.Add(replyOf(&ua.BrowseResponse{}, ua.StatusOK, []*ua.BrowseResult{{References: []*ua.ReferenceDescription{variableNamed("v", ua.NewStringExpandedNodeID(1, "v"))}}}, int32(0)))
	f.Add(replyOf(&ua.GetEndpointsResponse{}, ua.StatusOK, []*ua.EndpointDescription{{Server: &ua.ApplicationDescription{ApplicationName: ua.NewLocalizedText("mock")},
		SecurityMode: ua.MessageSecurityModeNone, SecurityPolicyURI: ua.SecurityPolicyURINone, UserIdentityTokens: []*ua.UserTokenPolicy{{}}}}))
	f.Fuzz(func(t *testing.T, message []byte) {
		read := func(targets ...any) bool {
			err := decode(message, targets...)
			if err != nil && !pgerr.Is(err, pgerr.ProtocolViolation) {
				t.Fatalf("the error is %v", err)
			}
			return err == nil
		}
		for _, reply := range []any{new(ua.OpenSecureChannelResponse), new(ua.GetEndpointsResponse), new(ua.CreateSessionResponse), new(ua.ActivateSessionResponse),
			new(ua.BrowseResponse), new(ua.CreateSubscriptionResponse), new(ua.CreateMonitoredItemsResponse), new(ua.PublishResponse)} {
			read(new(ua.NodeID), reply)
		}
		if err := types.CheckEncoding(farewellIn(message).Error()); err != nil {
			t.Errorf("the reason for hanging up is no text: %v", err)
		}
		var v DataValue
		if !read(&v) {
			return
		}
		_, notNumber := strconv.ParseFloat(v.Text, 64)
		if types.CheckEncoding(v.Text) != nil || !json.Valid([]byte(v.json())) || (v.Kind == Integer || v.Kind == Float) && notNumber != nil {
			t.Errorf("the value is %q, of kind %d", v.Text, v.Kind)
		}
		if name := v.Status.String(); strings.HasPrefix(name, "Bad") != v.Status.Bad() {
			t.Errorf("the status %#x is named %s", uint32(v.Status), name)
		}
	})
}

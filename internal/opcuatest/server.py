"""An asyncua server that a test directs: a line of JSON in, a line of JSON out. It ends with its input."""

import gc

# Collecting takes a third of the time in which the standard nodes load.
gc.disable()

import asyncio
import base64
import dataclasses
import datetime
import json
import logging
import sys
import uuid

from asyncua import Server, ua
from asyncua.common.connection import SecureConnection
from asyncua.common.utils import ServiceError
from asyncua.crypto import cert_gen
from asyncua.crypto.permission_rules import User, UserRole
from asyncua.server.uaprocessor import UaProcessor
from asyncua.ua.ua_binary import struct_from_binary
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

NAMESPACE = "urn:tributary:plant"
# Small limits, so that a small hierarchy takes continuation points and several requests.
PAGE, NODES_AT_ONCE, KEY_LIFETIME = 5, 8, 400


def limit_requests():
    """asyncua gives all references at once, has no BrowseNext, and grants keys for as long as it is asked."""
    process, open_channel, pages = UaProcessor._process_message, SecureConnection.open, {}

    def page(result):
        if len(result.References) > PAGE:
            result.ContinuationPoint = uuid.uuid4().bytes
            pages[result.ContinuationPoint], result.References = result.References[PAGE:], result.References[:PAGE]
        return result

    async def paging(self, kind, header, sequence, body):
        if kind.Identifier == ua.ObjectIds.BrowseRequest_Encoding_DefaultBinary:
            asked, reply = struct_from_binary(ua.BrowseParameters, body), ua.BrowseResponse()
            if len(asked.NodesToBrowse) > NODES_AT_ONCE:
                raise ServiceError(ua.StatusCodes.BadTooManyOperations)
            reply.Results = [page(result) for result in await self.session.browse(asked)]
        elif kind.Identifier == ua.ObjectIds.BrowseNextRequest_Encoding_DefaultBinary:
            asked, reply = struct_from_binary(ua.BrowseNextParameters, body), ua.BrowseNextResponse()
            reply.Parameters.Results = [page(ua.BrowseResult(References=pages.pop(point))) for point in asked.ContinuationPoints]
        else:
            return await process(self, kind, header, sequence, body)
        self.send_response(header.RequestHandle, sequence, reply)
        return True

    def briefly(self, asked, server):
        asked.RequestedLifetime = KEY_LIFETIME
        return open_channel(self, asked, server)

    UaProcessor._process_message, SecureConnection.open = paging, briefly


def variant(kind, value):
    def one(v):
        if isinstance(v, list):
            return [one(element) for element in v]
        return {
            "Double": float, "Float": float, "ByteString": base64.b64decode, "DateTime": datetime.datetime.fromisoformat,
            "Guid": uuid.UUID, "LocalizedText": ua.LocalizedText, "NodeId": ua.NodeId.from_string,
            "ExtensionObject": lambda body: ua.ExtensionObject(TypeId=ua.NodeId(7, 2), Body=base64.b64decode(body)),
        }.get(kind, lambda same: same)(v)

    return ua.Variant(one(value), ua.VariantType[kind]) if kind else ua.Variant()


def data_value(v):
    now = datetime.datetime.now(datetime.UTC)
    source = None if v["Untimed"] else datetime.datetime.fromisoformat(v["At"]) if v["At"] else now
    status = ua.StatusCode(getattr(ua.StatusCodes, v["Status"] or "Good"))
    return ua.DataValue(variant(v["Type"], v["Value"]), status, SourceTimestamp=source, ServerTimestamp=now)


class Plant:
    async def start(self):
        self.server, self.port, self.steps, self.values, self.trusting = Server(user_manager=self), 0, [], {}, True
        await self.server.init()
        self.server.disable_clock()
        self.server.set_certificate_validator(self.validate)
        # The address that it advertises leads nowhere.
        self.server.set_endpoint("opc.tcp://127.0.0.1:0")
        self.server.set_match_discovery_endpoint_url(False)
        self.index = await self.server.register_namespace(NAMESPACE)
        await self.rekey(2048)
        await self.offer([])

    def get_user(self, _server, username=None, password=None, certificate=None):
        return User(role=UserRole.User) if (username, password) in [(None, None), ("operator", "open sesame")] else None

    async def validate(self, certificate, application):
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if application.ApplicationUri not in names.get_values_for_type(x509.UniformResourceIdentifier):
            raise ServiceError(ua.StatusCodes.BadCertificateUriInvalid)
        if not self.trusting:
            raise ServiceError(ua.StatusCodes.BadCertificateUntrusted)

    async def trust(self, trusting):
        self.trusting = trusting

    async def rekey(self, bits):
        key = rsa.generate_private_key(65537, bits)
        names = [x509.UniformResourceIdentifier(self.server.get_application_uri())]
        self.der = cert_gen.generate_self_signed_app_certificate(key, "plant", {}, names, []).public_bytes(Encoding.DER)
        await self.server.load_certificate(self.der, "der")
        await self.server.load_private_key(key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption()), format="der")

    async def certificate(self):
        return base64.b64encode(self.der).decode()

    async def offer(self, names):
        current = [p for p in ua.SecurityPolicyType if p.name.startswith(("NoSecurity", "Basic256Sha256", "Aes"))]
        self.server.set_security_policy([ua.SecurityPolicyType[name] for name in names] if names else current)

    async def up(self):
        self.server.iserver.endpoints.clear()
        self.server._policies.clear()
        self.server.socket_address = ("127.0.0.1", self.port)
        await self.server.start()
        self.port = self.server.bserver.port
        return self.port

    async def down(self):
        self.server.bserver._server.close()
        for transport in list(self.server.iserver.asyncio_transports):
            transport.abort()
        await self.server.bserver.stop()

    def node(self, path):
        return self.server.get_node(ua.NodeId(path, self.index)) if path else self.server.nodes.objects

    async def add(self, path, name, kind, value):
        self.steps.append(lambda: self.make(path, name, kind))
        self.values[path] = value and data_value(value)
        await self.steps[-1]()

    async def make(self, path, name=None, kind="object"):
        parent, _, last = path.rpartition("/")
        if self.node(parent).nodeid not in self.server.iserver.aspace:
            await self.make(parent)
        above, new = self.node(parent), (self.node(path).nodeid, ua.QualifiedName(name or last, self.index))
        if kind == "object":
            await above.add_folder(*new)
        else:
            await (above.add_property if kind == "property" else above.add_variable)(*new, None)
            await self.show(path)

    async def set(self, path, value):
        self.values[path] = data_value(value)
        await self.show(path)

    async def show(self, path):
        # A write would be held to the variable's type, and would lose the value that comes with a bad status.
        attribute = self.server.iserver.aspace[self.node(path).nodeid].attributes[ua.AttributeIds.Value]
        attribute.value = dataclasses.replace(self.values[path])
        for handle, report in list(attribute.datachange_callbacks.items()):
            await report(handle, attribute.value)

    async def link(self, parent, child):
        self.steps.append(lambda: self.node(parent).add_reference(self.node(child).nodeid, ua.ObjectIds.Organizes))
        await self.steps[-1]()

    async def renumber(self):
        space = self.server.iserver.aspace
        for old in [n for n in space.keys() if n.NamespaceIndex == self.index]:
            del space[old]
        objects = space[self.node("").nodeid]
        objects.references = [r for r in objects.references if r.NodeId.NamespaceIndex != self.index]
        namespaces = await self.server.get_namespace_array()
        namespaces.insert(self.index, f"urn:tributary:other{self.index}")
        await self.server.nodes.namespace_array.write_value(namespaces)
        self.index += 1
        for step in self.steps:
            await step()

    async def subscriptions(self):
        return len(self.server.iserver.subscription_service.subscriptions)


async def main():
    logging.disable(logging.ERROR)
    limit_requests()
    plant = Plant()
    await plant.start()
    gc.freeze()
    gc.enable()
    while line := await asyncio.to_thread(sys.stdin.readline):
        name, *arguments = json.loads(line)
        print(json.dumps(await getattr(plant, name)(*arguments)), flush=True)


asyncio.run(main())

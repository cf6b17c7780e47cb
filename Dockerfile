FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# Prisma's command line and TypeScript are optional peers of its client, and only the build needs them.
RUN npm run build && npm prune --omit=dev --omit=optional --ignore-scripts

FROM node:24-slim
ENV NODE_ENV=production XDG_DATA_HOME=/data XDG_STATE_HOME=/tmp
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/prisma prisma
COPY --from=build /app/dist dist
RUN ln -s /app/dist/apps/cli/main.js /usr/local/bin/fleetgauge && install -d -o node -g node /data
# The image's `node` user, by number so that Kubernetes can verify runAsNonRoot.
USER 1000:1000
EXPOSE 8080
ENTRYPOINT ["fleetgauge"]
CMD ["hub", "--host", "::"]
